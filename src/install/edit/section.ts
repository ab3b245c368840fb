import { escapeRegExp } from '../../lib/text.js';
import { lineEndOf, UneditableFile, withLineEnds } from './text-file.js';

/** Lines of ours between two marker lines, in a file that is the person's. */
export interface Section {
  begin: string;
  end: string;
  body: string;
}

export const PROTOCOL_HEADING = '## Work sessions';

export const PROTOCOL: Section = {
  begin: '<!-- session-guard:begin -->',
  end: '<!-- session-guard:end -->',
  body: `${PROTOCOL_HEADING}

In a workspace that has \`.session-guard/\`, all agents share one active session under \`sessions/\`.

- Work in the active session. Your briefing names it, and so does \`session-guard status\`.
- Put notes, reports and scratch files under its \`artifacts/{code,tests,docs,scripts,notes}/\`. Edit project files in place.
- Never create a session folder or change a session's status yourself. If none is active, the main agent may run \`session-guard start <topic>\`.
- Subagents never start or end a session. Ending or replacing one that you did not start is the person's decision.
- If a write is redirected, use the path that you are given. If one is refused, do not work around it.`,
};

/** Appends the section or brings it up to date. A file with no final newline still has none, so removal is exact. */
export function addSection(text: string, section: Section): string {
  // After a lone CR, an LF would read as one line end with it, and removal would take both.
  const newline = text.endsWith('\r') ? '\r\n' : lineEndOf(text);
  const block = withLineEnds([section.begin, section.body, section.end].join('\n'), newline);
  const span = locate(text, section);
  if (span) return text.slice(0, span.from) + block + text.slice(span.to);
  if (text === '') return block + newline;
  return text.endsWith('\n') ? text + newline + block + newline : text + newline + newline + block;
}

export function removeSection(text: string, section: Section): string {
  const span = locate(text, section);
  if (!span) return text;
  const [before, after] = [text.slice(0, span.from), text.slice(span.to)];
  const rest =
    after === ''
      ? before.replace(/(?:\r?\n){1,2}$/, '')
      : before.replace(/(?<=\n)\r?\n$/, '') + after.replace(/^[ \t]*\r?\n/, '');
  return removeSection(rest, section);
}

/** A marker counts only on a line of its own, so that prose may mention one. */
function locate(text: string, { begin, end }: Section): { from: number; to: number } | undefined {
  const either = [begin, end].map(escapeRegExp).join('|');
  const markers = [...text.matchAll(new RegExp(`^(?:${either})(?=[ \\t]*$)`, 'gm'))];
  if (markers.length % 2 === 1 || markers.some(([marker], index) => marker !== (index % 2 ? end : begin))) {
    throw new UneditableFile(`has "${begin}" and "${end}" lines that do not pair up`);
  }
  const [first, second] = markers;
  return first && second && { from: first.index, to: second.index + end.length };
}
