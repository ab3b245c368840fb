// The one way for a file's text to reach an output: a diff, `blame`, a refusal, a report or an MCP reply.
import { readForgotten } from '../history/forgotten/markers.js';
import { MASK, replaceSecrets } from '../lib/secrets.js';
import type { Workspace } from '../workspace/workspace.js';

const KEY_BEGINS = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/;
const KEY_ENDS = '-----END ';
/** An RSA key of 8,192 bits has about 100. */
const MAX_KEY_LINES = 200;

/** Give it a whole file, and pick lines afterwards: a key's body is known only by the lines around it. */
export type Masker = (wholeText: string) => string;

/** Masks secrets and blanks forgotten text, keeping every line in its place. With `raw` it only blanks. */
export function maskerFor(workspace: Workspace, raw = false): Masker {
  const { blank } = readForgotten(workspace);
  return (text) => {
    const stars = blank(text);
    // A forgotten text may span lines.
    const blanked =
      stars === text ? text : text.replace(/[^\r\n]+/g, (line, at) => stars.slice(at, at + line.length));
    return raw ? blanked : maskFile(text, blanked);
  };
}

/**
 * Masks secrets and keeps every line in its place, which `maskSecrets` does not for a secret of several lines.
 * Secrets are looked for in `text`, since blanking a part of one would hide its shape.
 */
function maskFile(text: string, blanked: string): string {
  const masked = replaceSecrets(text, (secret) => secret.replace(/[^\r\n]+/g, MASK), blanked);
  return KEY_BEGINS.test(text) ? withKeysMasked(text.split('\n'), masked.split('\n')).join('\n') : masked;
}

/** In a program or a comment each line of a key has quotes or a mark around it, which hide the key's shape. */
function withKeysMasked(lines: string[], masked: string[]): string[] {
  let left = 0;
  return lines.map((line, index) => {
    if (line.includes(KEY_ENDS)) left = 0;
    const inKey = left-- > 0 && (/[A-Za-z\d+/]{16}/.test(line) || lines[index + 1]?.includes(KEY_ENDS));
    if (KEY_BEGINS.test(line) && !line.includes(KEY_ENDS)) left = MAX_KEY_LINES;
    return inKey ? MASK : (masked[index] ?? '');
  });
}
