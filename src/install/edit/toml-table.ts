// One table of ours at the end of a person's TOML file. It has no marker comments: Codex adds tables of its own
// to the same file, and could put one between them.
import { parse, TomlError } from 'smol-toml';
import { isObject, type JsonObject } from '../../lib/json.js';
import { addSection, removeSection, type Section } from './section.js';
import { UneditableFile, withLineEnds } from './text-file.js';

export function tableAt(text: string, keys: string[]): unknown {
  try {
    return keys.reduce<unknown>((table, key) => (isObject(table) ? table[key] : undefined), parse(text));
  } catch (error) {
    throw error instanceof TomlError
      ? new UneditableFile(`does not parse as TOML (line ${error.line})`)
      : error;
  }
}

/** `values` are strings and lists of them, which JSON and TOML spell alike. */
export function addTable(text: string, keys: string[], values: JsonObject): string {
  const edited = addSection(text, sectionOf(keys, values));
  try {
    parse(edited);
  } catch {
    throw new UneditableFile(`defines "${keys[0]}" in a form that cannot be added to`);
  }
  return edited;
}

/** Leaves a table that is not spelled as `addTable` wrote it. */
export function removeTable(text: string, keys: string[], values: JsonObject): string {
  const section = sectionOf(keys, values);
  const lines = [section.begin, section.body, section.end].join('\n');
  return `\n${withLineEnds(text)}\n`.includes(`\n${lines}\n`) ? removeSection(text, section) : text;
}

function sectionOf(keys: string[], values: JsonObject): Section {
  const lines = Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return { begin: `[${keys.join('.')}]`, body: lines.slice(0, -1).join('\n'), end: lines.at(-1) ?? '' };
}
