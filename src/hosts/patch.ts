import type { FileChange, Replacement } from './hook-event.js';

/** One file's part of a patch in Codex's `apply_patch` format, which OpenCode uses too. */
interface Section {
  verb: string;
  path: string;
  /** The index of its header among the patch's lines. */
  line: number;
  body: string[];
}

const HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

/** What a patch would do, with paths as it spells them. Text that is no patch changes nothing. */
export function parsePatch(text: string): FileChange[] {
  return sectionsOf(text.split(/\r?\n/)).flatMap(({ verb, path, body }, index, all): FileChange[] => {
    if (verb === 'Add File') return [{ action: 'write', path, content: addedText(body) }];
    if (verb === 'Move to') return [{ action: 'write', path, movedFrom: all[index - 1]?.path }];
    if (verb === 'Delete File' || all[index + 1]?.verb === 'Move to') return [{ action: 'remove', path }];
    return [{ action: 'edit', path, replacements: replacementsOf(body) }];
  });
}

/** The same patch with other paths in its headers. Every other byte stays. */
export function rewritePatchPaths(text: string, paths: ReadonlyMap<string, string>): string {
  const lines = text.split('\n');
  for (const { verb, path, line } of sectionsOf(lines)) {
    const replacement = paths.get(path);
    if (replacement === undefined) continue;
    lines[line] = `*** ${verb}: ${replacement}${lines[line]?.endsWith('\r') ? '\r' : ''}`;
  }
  return lines.join('\n');
}

function sectionsOf(lines: string[]): Section[] {
  const sections: Section[] = [];
  for (const [line, text] of lines.entries()) {
    const current = sections.at(-1);
    // Codex accepts an indented header, except in a hunk, where the space marks a line of context.
    const isContext =
      text.startsWith(' ') && (current?.verb === 'Update File' || current?.verb === 'Move to');
    const [, verb, path] = (!isContext && HEADER.exec(text)) || [];
    if (verb && path?.trim()) sections.push({ verb, path: path.trim(), line, body: [] });
    else current?.body.push(text);
  }
  return sections;
}

function addedText(body: string[]): string {
  return body.map((line) => (line.startsWith('+') ? `${line.slice(1)}\n` : '')).join('');
}

/** Undefined if a hunk has no old text to find, since its place in the file is then unknown. */
function replacementsOf(body: string[]): Replacement[] | undefined {
  const hunks: string[][] = [[]];
  for (const line of body) {
    if (line.startsWith('@@') || line.startsWith('***')) hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  const side = (hunk: string[], otherMark: string): string =>
    hunk
      .filter((line) => !line.startsWith(otherMark))
      .map((line) => line.slice(1))
      .join('\n');
  const replacements = hunks
    .map((hunk) => ({ from: side(hunk, '+'), to: side(hunk, '-') }))
    .filter(({ from, to }) => from !== to);
  return replacements.every(({ from }) => from !== '') ? replacements : undefined;
}
