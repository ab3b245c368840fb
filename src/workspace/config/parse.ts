import * as z from 'zod/mini';
import { GuardError, messageOf, newerFormatError } from '../../lib/errors.js';
import { isObject, type JsonObject, normaliseKey } from '../../lib/json.js';
import { isNewerFormat, parseStored } from '../../lib/stored-json.js';
import { inlineList, oneLine, quoted } from '../../lib/text.js';
import { DURATION_HELP, parseDuration } from '../../lib/time.js';
import { type Config, DEFAULT_CONFIG, type Route } from '../config.js';
import { ARTIFACT_KINDS } from '../layout.js';
import { SINKS_HELP, sinkSchema, unknownSinkKey } from './sinks.js';

const CONFIG_FORMAT = 1;
const MAX_KEYS_NAMED = 5;

/** What each key allows: the words of an error, and the descriptions in the JSON Schema. */
export const CONFIG_HELP = {
  $schema: 'the path or address of the JSON Schema',
  format: `the number ${CONFIG_FORMAT}`,
  idleTimeout: `${DURATION_HELP}, or "off"`,
  routing: '"default" or "strict"',
  keep: 'a list of globs',
  routes: `a list of globs, or an object that maps each glob to one of ${ARTIFACT_KINDS.join(', ')}`,
  worktrees: '"shared" or "separate"',
  history: 'true or false',
  briefing: '"full" or "short"',
  protect: 'true or false',
  changes: 'true, false, or limits such as {"keep": "14d", "megabytes": 1024}',
  sinks: SINKS_HELP,
} as const;

type ConfigKey = keyof typeof CONFIG_HELP;
const KEYS = Object.keys(CONFIG_HELP) as ConfigKey[];
const WORD_KEYS: ConfigKey[] = ['idleTimeout', 'routing', 'worktrees', 'briefing'];

const glob = z.string().check(z.minLength(1), z.maxLength(1000));
const duration = z.string().check(z.refine((text) => parseDuration(text) !== undefined));
const timeout = z.string().check(z.refine((text) => text === 'off' || parseDuration(text) !== undefined));
const limits = z.partial(z.strictObject({ keep: duration, megabytes: z.number().check(z.positive()) }));

export const configSchema = z.partial(
  z.strictObject({
    $schema: z.string(),
    format: z.literal(CONFIG_FORMAT),
    idleTimeout: timeout,
    routing: z.enum(['default', 'strict']),
    keep: z.array(glob),
    routes: z.union([z.array(glob), z.record(glob, z.enum(ARTIFACT_KINDS))]),
    worktrees: z.enum(['shared', 'separate']),
    history: z.boolean(),
    briefing: z.enum(['full', 'short']),
    protect: z.boolean(),
    changes: z.union([z.boolean(), limits]),
    sinks: z.array(sinkSchema()),
  }),
);

type ConfigFile = z.infer<typeof configSchema>;

/**
 * What stands in for a bad value, where the default could do what the person meant to prevent: end a session, keep or
 * show conversations, or remove recorded versions.
 */
const SAFER_VALUES: ConfigFile = {
  idleTimeout: 'off',
  history: false,
  briefing: 'short',
  changes: { keep: '3650d', megabytes: 1024 ** 2 },
};

/** For a file that cannot be read at all. */
export function saferConfig(): Config {
  return parseConfig(JSON.stringify(SAFER_VALUES), '');
}

/**
 * An unknown key is only warned of, so that teammates on different releases can share one file. A bad value throws,
 * unless `lenient`: then it is warned of too, and that key alone takes its safer value.
 */
export function parseConfig(
  text: string,
  file: string,
  warn?: (message: string) => void,
  lenient = false,
): Config {
  const { written, unknown } = respell(readObject(text, file), file);
  if (isNewerFormat(written.format, CONFIG_FORMAT))
    throw newerFormatError(file, written.format, CONFIG_FORMAT);
  if (Array.isArray(written.sinks)) written.sinks = knownSinks(written.sinks, file, warn);
  let parsed = configSchema.safeParse(written);
  while (!parsed.success) {
    const key = parsed.error.issues[0]?.path[0] as ConfigKey;
    const found = oneLine(JSON.stringify(written[key]));
    const error = badConfig(file, `"${key}" is ${found}, but must be ${CONFIG_HELP[key]}.`, key);
    if (!lenient) throw error;
    warn?.(`${error.message} Until that is fixed, it has its safest value. The other settings still apply.`);
    if (key in SAFER_VALUES) written[key] = SAFER_VALUES[key];
    else delete written[key];
    parsed = configSchema.safeParse(written);
  }
  if (unknown.length > 0) warn?.(unknownKeysWarning(file, unknown));
  const { $schema, format, idleTimeout, routes, changes, ...asWritten } = parsed.data;
  return {
    ...DEFAULT_CONFIG,
    ...asWritten,
    ...(idleTimeout && { idleTimeout: parseDuration(idleTimeout) ?? Infinity }),
    routes: routes && routesOf(routes),
    changes: changesOf(changes),
  };
}

function changesOf(written: ConfigFile['changes']): Config['changes'] {
  if (typeof written !== 'object') return written === false ? false : undefined;
  const { keep, megabytes } = written;
  return {
    ...(keep && { keepFor: parseDuration(keep) }),
    ...(megabytes && { mostBytes: megabytes * 1024 ** 2 }),
  };
}

function routesOf(routes: NonNullable<ConfigFile['routes']>): Route[] {
  if (Array.isArray(routes)) return routes.map((glob) => ({ glob }));
  return Object.entries(routes).map(([glob, kind]) => ({ glob, kind }));
}

function readObject(text: string, file: string): JsonObject {
  try {
    return parseStored(text, {});
  } catch (error) {
    throw badConfig(file, `${messageOf(error)}.`);
  }
}

/** Brings keys and words to their usual spelling, so that `Idle_Timeout` and `"Strict"` work. */
function respell(object: JsonObject, file: string): { written: JsonObject; unknown: string[] } {
  const written: JsonObject = {};
  const unknown: string[] = [];
  for (const [spelling, value] of Object.entries(object)) {
    const key = KEYS.find((known) => normaliseKey(known) === normaliseKey(spelling));
    if (!key) unknown.push(spelling);
    else if (key in written) throw badConfig(file, `"${key}" is given twice, in two spellings.`, key);
    else written[key] = respellValue(key, value);
  }
  if (isObject(written.changes)) {
    const { keep, megabytes, ...others } = written.changes;
    unknown.push(...Object.keys(others).map((name) => `changes.${name}`));
    written.changes = { keep, megabytes };
  }
  return { written, unknown };
}

/** An unknown key may limit what a sink is sent, so the sink is left out and not just the key. */
function knownSinks(sinks: unknown[], file: string, warn?: (message: string) => void): unknown[] {
  const [key] = sinks.flatMap((sink) => unknownSinkKey(sink) ?? []);
  if (key !== undefined)
    warn?.(
      `${file}: ${quoted(key, 40)} is not a setting of a sink in this release, so a sink that has it is not used.`,
    );
  return sinks.filter((sink) => unknownSinkKey(sink) === undefined);
}

function unknownKeysWarning(file: string, keys: string[]): string {
  const names = inlineList(keys, MAX_KEYS_NAMED, (key) => quoted(key, 40));
  const fault =
    keys.length > 1
      ? 'are not settings of this release, and are'
      : 'is not a setting of this release, and is';
  return `${file}: ${names} ${fault} ignored. Known: ${KEYS.join(', ')}.`;
}

function respellValue(key: ConfigKey, value: unknown): unknown {
  const word = (text: unknown): unknown => (typeof text === 'string' ? text.trim().toLowerCase() : text);
  if (key === 'changes' && isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, limit]) => [normaliseKey(name), limit]));
  if (key !== 'routes' || !isObject(value)) return WORD_KEYS.includes(key) ? word(value) : value;
  return Object.fromEntries(Object.entries(value).map(([glob, kind]) => [glob, word(kind)]));
}

function badConfig(file: string, fault: string, key?: string): GuardError {
  return new GuardError('bad-config', `${file}: ${fault}`, { facts: { file, key } });
}
