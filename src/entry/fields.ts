// The inputs of operations. A field is a zod schema, which may also say how it is spelled on the command line.
import * as z from 'zod/mini';
import { GuardError } from '../lib/errors.js';
import { quoted } from '../lib/text.js';

export type Field<Value = unknown> = z.ZodMiniType<Value>;
export type Fields = Record<string, Field>;
export type Values<F extends Fields> = { [Key in keyof F]: z.output<F[Key]> };

export interface Spelling {
  /** In commander's notation: `<topic...>` or `[id]` for an argument, and `--keep <id>` for an option. */
  notation: string;
  description?: string;
  /** Values for the shell to complete. A placeholder such as `<id>` or `<file>` needs none. */
  choices?: readonly string[];
}

const spellings = new WeakMap<Field, Spelling>();

export const text = z.string('must be a string');
export const flag = z.boolean('must be true or false');
export const count = z
  .int('must be a whole number above 0')
  .check(z.minimum(1, 'must be a whole number above 0'));
export const texts = listOf(text);
export const textOrTexts = z.union([text, texts], 'must be a string or an array of strings');
export const object = satisfying<object>('an object', (value) => typeName(value) === 'an object');

/** For an optional key of a nested object, where null counts as left out too. */
export const textOrNull = z.pipe(
  z.nullish(text),
  z.transform((value) => value ?? undefined),
);

/** A date or a duration ago. A `Date` becomes text first, so that MCP can describe the field in JSON Schema. */
export const moment = z.pipe(
  z.transform((value) => (value instanceof Date ? (value.toJSON() ?? String(value)) : value)),
  z.string('must be a string or a Date'),
);

// These can only be options of a library function, so they are never required.
export const callback = z.optional(satisfying<never>('a function', (value) => typeof value === 'function'));
export const signal = z.optional(
  satisfying<AbortSignal>('an AbortSignal', (value) => typeof Object(value).aborted === 'boolean'),
);

export function listOf<Item>(item: Field<Item>): Field<Item[]> {
  return z.array(item, 'must be an array');
}

export function optional<Value>(field: Field<Value>): Field<Value | undefined> {
  return z.optional(field);
}

/** A field that is checked by a predicate. `wanted` completes the sentence "It must be…". */
export function satisfying<Value>(wanted: string, accepts: (value: unknown) => boolean): Field<Value> {
  return z.custom<Value>(accepts, `must be ${wanted}`);
}

/** A positional argument. If it takes several words and its schema is not a list, they are joined with spaces. */
export function argument<Notation extends `<${string}>` | `[${string}]`, Value>(
  notation: Notation,
  schema: Field<Value>,
  more?: Partial<Spelling>,
): Field<Notation extends `<${string}>` ? Value : Value | undefined> {
  return spelled(notation.startsWith('<') ? z.clone(schema) : z.optional(schema), { notation, ...more });
}

/** An option. By default it is text if it has a placeholder, and otherwise a flag. If it is a list, it may be repeated. */
export function option<Notation extends string, Value = Notation extends `${string}>` ? string : boolean>(
  notation: Notation,
  description: string,
  schema?: Field<Value>,
  choices?: readonly string[],
): Field<NoInfer<Value> | undefined> {
  const field = z.optional(schema ?? (notation.endsWith('>') ? text : flag));
  return spelled(field, { notation, description, choices });
}

function spelled<Value>(field: Field, spelling: Spelling): Field<Value> {
  spellings.set(field, spelling);
  // MCP clients get the description through the field's JSON Schema.
  return field.register(z.globalRegistry, { description: spelling.description }) as Field<Value>;
}

/** Undefined for a field that only the library takes. */
export function spellingOf(field: Field): Spelling | undefined {
  return spellings.get(field);
}

// Options that several operations share.
export const raw = option('--raw', 'leave secrets unmasked');
export const session = option('--session <id>', 'only this session; a unique part of its id is enough');
export const paths = argument('[path...]', texts, { description: 'only these files or folders' });
export const agent = option(
  '--agent <agent>',
  "only this agent's and its subagents': a part of its id, or me",
  textOrTexts,
);
export const turn = option(
  '--turn <turn>',
  'only what this prompt led to: a part of its id, or last',
  textOrTexts,
);
export const since = option(
  '--since <when>',
  'only since a date such as 2026-03-01, or a duration ago such as 7d',
  moment,
);

/** Returns the value as the field parses it, or throws a usage error that calls it `name`. Null counts as left out, unless the field takes it. */
export function parseField<Value>(
  field: Field<Value>,
  value: unknown,
  name: string,
  describe = typeName,
): Value {
  const isLeftOut = value === null && !field.safeParse(null).success;
  const result = field.safeParse(isLeftOut ? undefined : value, { reportInput: true });
  if (result.success) return result.data;
  const { path, code, message, input } = result.error.issues[0] as z.core.$ZodIssue;
  const argument =
    name + path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const found = code === 'too_small' || code === 'invalid_value' ? quoted(String(input)) : describe(input);
  throw new GuardError('usage', `${argument} ${message}, but is ${found}.`, { facts: { argument } });
}

function typeName(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}
