// The one way for a file's text to reach an output: a diff, `blame`, a refusal, a report or an MCP reply.
import { readForgotten } from '../history/forgotten/markers.js';
import type { Workspace } from '../workspace/workspace.js';
import { maskFile } from './rules/masking.js';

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
