// What a call says it will write is the evidence that tells its edit from somebody else's to the same file.
import type { FileChange, Replacement } from '../../hosts/hook-event.js';
import { quickHash } from '../../workspace/paths.js';

/** Longer text is not compared, so that a large write stays quick. */
export const MOST_COMPARED_BYTES = 128 * 1024;

/** It ignores white space and a BOM, which hosts adjust to suit the file. */
export function fingerprint(text: string): string {
  return quickHash(text.replace(/\s+/g, ''));
}

/** The fingerprint of what the file will hold, or undefined if that is not certain. */
export function expectedOf(change: FileChange, textNow: () => string | undefined): string | undefined {
  let text: string | undefined;
  if (change.action === 'write') text = change.content;
  if (change.action === 'edit' && change.replacements)
    text = replaced(textNow()?.replaceAll('\r\n', '\n'), change.replacements);
  return text === undefined || text.length > MOST_COMPARED_BYTES ? undefined : fingerprint(text);
}

/** The text that an edit must have found, given what it left. Undefined if that is not certain. */
export function textBeforeEdit(after: string, replacements: Replacement[]): string | undefined {
  if (replacements.some(({ all }) => all)) return undefined;
  return replaced(after, replacements.map(({ from, to }) => ({ from: to, to: from })).reverse());
}

function replaced(start: string | undefined, replacements: Replacement[]): string | undefined {
  let text = start;
  for (const { from, to, all } of replacements) {
    const parts = from === '' ? undefined : text?.split(from);
    if (!parts || parts.length < 2 || (parts.length > 2 && !all)) return undefined;
    text = parts.join(to);
  }
  return text;
}
