// A command's syntax, derived from its fields. The parser, the help, completion and the reference page all read it.
import type { Command } from '../define.js';
import { type Field, type Fields, option, type Spelling, spellingOf, type Values } from '../fields.js';

/** The options that every command takes. */
export const COMMON_FIELDS = {
  directory: option('-C, --directory <dir>', 'use this folder as the workspace'),
  json: option('--json', 'print JSON, failures included, and never ask'),
  input: option('--no-input', 'never ask a question'),
  color: option('--no-color', 'print no colour'),
};

/** A parsed command line. */
export interface Invocation {
  command: Command;
  input: Record<string, unknown>;
  common: Partial<Values<typeof COMMON_FIELDS>>;
}

export interface Parameter extends Spelling {
  key: string;
  field: Field;
  /** An option's short and long names. */
  names: string[];
  /** The name of its value, such as `id` in `--keep <id>`. A flag has none. */
  placeholder?: string;
}

export function syntaxOf(fields: Fields = {}): { arguments: Parameter[]; options: Parameter[] } {
  const parameters = Object.entries(fields).flatMap(([key, field]): Parameter[] => {
    const spelling = spellingOf(field);
    if (!spelling) return [];
    const names = spelling.notation.split(/[ ,]+/).filter((word) => word.startsWith('-'));
    return [{ ...spelling, key, field, names, placeholder: /[<[](\w+)/.exec(spelling.notation)?.[1] }];
  });
  return {
    arguments: parameters.filter(({ names }) => names.length === 0),
    options: parameters.filter(({ names }) => names.length > 0),
  };
}

export function takesList({ field }: Parameter): boolean {
  return field.safeParse([]).success;
}

/** The command's name and arguments, such as `promote <artifact> [dest]`. */
export function usageOf({ name, fields }: Command): string {
  return [name, ...syntaxOf(fields).arguments.map(({ notation }) => notation)].join(' ');
}

export function helpOf(option: Parameter): string {
  return `${option.description}${takesList(option) ? '; may be repeated' : ''}`;
}
