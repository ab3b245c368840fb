import { applyEdits, format, modify } from 'jsonc-parser';
import { ignoringErrors } from '../../lib/errors.js';
import { type JsonObject, normaliseKey, prettyJson } from '../../lib/json.js';
import { countComments, parseStored } from '../../lib/stored-json.js';
import type { MetadataChange } from '../transitions.js';

const STYLE = { insertSpaces: true, tabSize: 2, eol: '\n' };

/**
 * Edits the text itself, so that keys we do not know survive exactly: parsing and printing would round a
 * large integer. Text that does not parse is replaced, and the caller keeps its bytes.
 */
export function editMetadata(text: string | undefined, { set, unset = [] }: MetadataChange): string {
  const before = editable(text ?? '');
  if (text === undefined || !before) return prettyJson(set);
  const changing = new Set([...Object.keys(set), ...unset].map(normaliseKey));
  const dropped = Object.keys(before).filter((key) => changing.has(normaliseKey(key)) && !(key in set));
  const changes = [...Object.entries(set), ...dropped.map((key) => [key, undefined] as const)];

  let edited = text;
  for (const [key, value] of changes) edited = applyEdits(edited, modify(edited, [key], value, {}));
  edited = `${indented(edited).replaceAll('\r\n', '\n').trim()}\n`;

  // A key written twice is edited at its first place and read at its last.
  const expected = prettyJson({ ...before, ...Object.fromEntries(changes) });
  return prettyJson(editable(edited)) === expected ? edited : expected;
}

/** Whether an edit lost some of what a person wrote: text that did not parse or decode, or a comment. */
export function losesText(before: string, after: string): boolean {
  return !editable(before) || before.includes('\ufffd') || countComments(after) < countComments(before);
}

/** Undefined for text that an edit would replace whole. */
function editable(text: string): JsonObject | undefined {
  return ignoringErrors(() => parseStored(text));
}

/** In one pass: `applyEdits` copies the whole text for each edit, and there is one for every token. */
function indented(text: string): string {
  let [result, copied] = ['', 0];
  for (const { offset, length, content } of format(text, undefined, STYLE)) {
    result += text.slice(copied, offset) + content;
    copied = offset + length;
  }
  return result + text.slice(copied);
}
