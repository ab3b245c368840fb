import { applyEdits, format, modify } from 'jsonc-parser';
import { foldKey, parseObject, prettyJson } from '../core/json.js';
import type { MetadataChange } from '../core/lifecycle.js';

const STYLE = { insertSpaces: true, tabSize: 2, eol: '\n' };

/**
 * Edits the text itself, so that keys we do not know survive exactly: parsing and printing would round a
 * large integer. Text that does not parse is replaced, and the caller keeps its bytes.
 */
export function editMetadata(text: string | undefined, { set, unset = [] }: MetadataChange): string {
  const before = parseObject(text ?? '');
  if (text === undefined || !before) return prettyJson(set);
  const changing = new Set([...Object.keys(set), ...unset].map(foldKey));
  const dropped = Object.keys(before).filter((key) => changing.has(foldKey(key)) && !(key in set));
  const changes = [...Object.entries(set), ...dropped.map((key) => [key, undefined] as const)];

  let edited = text;
  for (const [key, value] of changes) edited = applyEdits(edited, modify(edited, [key], value, {}));
  edited = `${applyEdits(edited, format(edited, undefined, STYLE))
    .replaceAll('\r\n', '\n')
    .trim()}\n`;

  // A key written twice is edited at its first place and read at its last.
  const expected = prettyJson({ ...before, ...Object.fromEntries(changes) });
  return prettyJson(parseObject(edited)) === expected ? edited : expected;
}
