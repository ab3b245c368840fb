// An operation is defined once, in operations/. Its library function, its command and its MCP tool are derived here.
import * as z from 'zod/mini';
import { type Guard as OpenedGuard, tolerateBadConfig } from '../agents/guard.js';
import { asGuardError, errnoOf } from '../lib/errors.js';
import { isObject, type JsonObject } from '../lib/json.js';
import type { Prompt } from './cli/prompt.js';
import type { Terminal } from './cli/terminal.js';
import { type Field, type Fields, object, optional, parseField, satisfying, type Values } from './fields.js';

declare const opaque: unique symbol;

/** A workspace and who is acting in it. `openGuard` returns one, and every operation takes it first. */
export interface Guard {
  readonly [opaque]: true;
}

export interface Call<Input> {
  guard: OpenedGuard;
  input: Input;
  terminal: Terminal;
  /** Undefined when nobody can be asked: stdin is not a terminal, or `--json` or `--no-input` was given. */
  prompt?: Prompt;
  /** The value of `-C`. */
  directory?: string;
}

/** A command's result. Either `json` or `text` is printed; a command that streams its output gives neither. */
export interface Outcome {
  /** Printed under `--json`, with `ok` added. */
  json?: object;
  /** Lines for people. Users' text in them must have been through `printable`, `named` or `oneLine`. */
  text?: string | (() => string);
  exitCode?: number;
}

export interface Command<Own extends Fields = Fields, Input = Record<string, unknown>> {
  /** A subcommand's name includes its group's, as in `history list`. */
  name: string;
  /** One imperative line. */
  summary: string;
  examples: [string, ...string[]];
  /** Added to a usage error, for a command that people mistake for another. */
  usageHint?: string;
  /** Fields that the library function lacks, or takes in another form. */
  fields?: Own;
  /**
   * By default a bad config stops the command. With `lenient`, for operations that get work back, each bad value falls
   * back with a warning, in the library and over MCP too. With `unchecked`, the config is not read beforehand.
   */
  config?: 'lenient' | 'unchecked';
  /** Printed in place of any failure, for a command whose caller cannot use an error. */
  fallback?: Outcome;
  /** Everything after its first argument belongs to another program. */
  passThrough?: boolean;
  run(call: Call<Input>): Outcome | Promise<Outcome>;
}

interface ToolDefinition<Input, Exposed extends keyof Input> {
  name: string;
  description: string;
  /** The server drops every other argument, so a model cannot ask for raw text or reach an option that writes. */
  exposes: Exposed[];
  /** The key of a list in the result that may be too long for one answer. The tool then takes an `offset`. */
  paged?: string;
  run(guard: OpenedGuard, input: Pick<Input, Exposed>): object | Promise<object>;
}

export type Tool = Omit<ToolDefinition<JsonObject, string>, 'exposes'> & { fields: Fields };

interface Signature {
  /** The function's parameters, in order, up to its options. */
  parameters?: Fields;
  /** The keys of its last parameter, if that is an object of options. */
  options?: Fields;
}

/**
 * The part of an operation that defines its command, if it has one. The command either calls the function itself, in
 * `run`, or has only to `print` what the function returns.
 */
type CommandPart<Own extends Fields, Input, Result> =
  | { name?: undefined; config?: undefined }
  | Command<Own, Input>
  | (Omit<Command<Own>, 'run'> & { print(result: Result, call: Call<Input>): Outcome | Promise<Outcome> });

/** Has the compiler check that the fields name exactly the options that the function takes. */
type FieldsFor<Args extends unknown[], O> =
  Required<Args> extends [...unknown[], infer Options]
    ? Record<keyof Options, Field> & Record<Exclude<keyof O, keyof Options>, never>
    : never;

type UntypedDefinition = Signature &
  CommandPart<Fields, JsonObject, unknown> & { tool?: ToolDefinition<JsonObject, string> };

type NoFields = Record<never, Field>;

/** What has been defined so far. `catalog.ts` loads the files that fill these. */
export const definedCommands = new Map<string, Command>();
export const definedTools = new Map<string, Tool>();

const guardField = satisfying<OpenedGuard>(
  'what openGuard() returns',
  (value) => isObject(value) && isObject(value.workspace) && typeof value.now === 'function',
);

/**
 * Defines an operation's command and tool, if it has them, and returns its library function. The command's input is
 * the parameters and options that have a spelling, and its own fields.
 */
export function operation<
  Args extends unknown[],
  Result,
  P extends Fields = NoFields,
  O extends Fields = NoFields,
  Own extends Fields = NoFields,
  Exposed extends keyof (P & O) = never,
>(
  implementation: (guard: OpenedGuard, ...args: Args) => Result,
  definition: {
    /** The function's parameters after the guard, in order, up to its options. */
    parameters?: P;
    options?: O & FieldsFor<Args, O>;
    /** Tools are read-only. */
    tool?: ToolDefinition<Values<P & O>, Exposed>;
  } & CommandPart<Own, Omit<Values<P & O>, keyof Own> & Values<Own>, Awaited<Result>> = {},
): (guard: Guard, ...args: Args) => Result {
  const { parameters = {}, options, tool, ...spec } = definition as UntypedDefinition;
  const fields: Fields = { ...parameters, ...options };
  const prepare = (guard: OpenedGuard): OpenedGuard =>
    spec.config === 'lenient' ? withLenientConfig(guard) : guard;
  if (spec.name !== undefined) {
    const run = async (given: Call<JsonObject>): Promise<Outcome> => {
      const call = { ...given, guard: prepare(given.guard) };
      if ('run' in spec) return spec.run(call);
      const args = Object.keys(parameters).map((key) => call.input[key]);
      if (options) args.push(call.input);
      return spec.print(await implementation(call.guard, ...(args as Args)), call);
    };
    definedCommands.set(spec.name, { ...spec, run, fields: { ...fields, ...spec.fields } });
  }
  if (tool) {
    const exposed = Object.entries(fields).filter(([key]) => tool.exposes.includes(key));
    const run: Tool['run'] = (guard, input) => tool.run(prepare(guard), input);
    definedTools.set(tool.name, { ...tool, run, fields: Object.fromEntries(exposed) });
  }
  const guard = z.pipe(guardField, z.transform(prepare));
  return libraryFunction(implementation, { parameters: { guard, ...parameters }, options }) as never;
}

/** A copy, since a program may go on to use its guard for operations that a bad config should stop. */
function withLenientConfig(guard: OpenedGuard): OpenedGuard {
  const copy = Object.defineProperties({}, Object.getOwnPropertyDescriptors(guard)) as OpenedGuard;
  tolerateBadConfig(copy);
  return copy;
}

/** Defines a command that has no library function of its own. */
export function command<Own extends Fields = NoFields>(spec: Command<Own, Values<Own>>): void {
  definedCommands.set(spec.name, spec as Command);
}

/**
 * Wraps a function for callers that have no compiler. An argument of the wrong type, or a file system error, is thrown
 * as a `GuardError` like every other failure.
 */
export function libraryFunction<F extends (...args: never[]) => unknown>(
  implementation: F,
  signature: Signature,
): F {
  const call = (...args: unknown[]): unknown => {
    try {
      const result = implementation(...(parseArguments(signature, args) as never[]));
      return result instanceof Promise ? result.catch(rethrow) : result;
    } catch (error) {
      return rethrow(error);
    }
  };
  // An async function must reject on a bad argument, not throw.
  const isAsync = implementation.constructor.name === 'AsyncFunction';
  return (isAsync ? async (...args: unknown[]) => call(...args) : call) as unknown as F;
}

/** For a function whose results are read lazily: a file system error at that time is a `GuardError` too. */
export function lazily<F extends (...args: never[]) => Iterable<unknown>>(open: F): F {
  function* read(items: Iterable<unknown>): Generator<unknown> {
    try {
      yield* items;
    } catch (error) {
      rethrow(error);
    }
  }
  return ((...args: never[]) => read(open(...args))) as unknown as F;
}

function rethrow(error: unknown): never {
  throw errnoOf(error) ? asGuardError(error) : error;
}

function parseArguments({ parameters = {}, options }: Signature, args: unknown[]): unknown[] {
  const parsed = Object.entries(parameters).map(([name, field], index) =>
    parseField(field, args[index], name),
  );
  if (options) parsed.push(parseOptions(options, args[parsed.length]));
  return [...parsed, ...args.slice(parsed.length)];
}

/** Keys that have no field are passed on unchecked. */
function parseOptions(fields: Fields, value: unknown): JsonObject {
  const given = (parseField(optional(object), value, 'options') ?? {}) as JsonObject;
  const parsed = { ...given };
  for (const [key, field] of Object.entries(fields)) {
    parsed[key] = parseField(field, given[key], `options.${key}`);
    if (parsed[key] === undefined) delete parsed[key];
  }
  return parsed;
}
