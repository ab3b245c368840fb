import { GuardError } from '../lib/errors.js';
import { maskSecrets } from '../lib/secrets.js';
import { andMore, oneLine, plural } from '../lib/text.js';
import type { Todo } from '../lib/todos.js';
import { safeMarkdown, safePath, safeProse, section } from '../lifecycle/summary/render.js';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';

/** Under the successor's `artifacts/`. */
export const HANDOFF_FILE = 'notes/handoff.md';
const MAX_NOTE_CHARACTERS = 100_000;

/** The longest briefing. The brief is stored in the metadata, which every hook call reads, so it must stay small. */
const BRIEF_CHARACTERS = 2000;
const MAX_TODOS = 200;
const TODO_WIDTH = 1000;

export interface Handoff {
  note: string;
  /** The predecessor's id. */
  from?: string;
  todos: Todo[];
  /** Under the successor's `artifacts/`. */
  carried: string[];
}

export function checkNote(note: string): void {
  if (note.includes('\0')) throw new GuardError('usage', 'A handoff note must be text.');
  if (note.length > MAX_NOTE_CHARACTERS) {
    throw new GuardError('too-large', `A handoff note may have up to ${MAX_NOTE_CHARACTERS} characters.`);
  }
}

/**
 * The text of `handoff.md`, with secrets masked. Open items keep their checkbox, so later handoffs repeat them
 * until they are ticked.
 */
export function handoffDocument({ note, from, todos, carried }: Handoff): string {
  const parts = [
    from ? `# Handoff from ${safeMarkdown(from)}` : '# Handoff',
    ...(note ? [safeProse(note)] : []),
    ...section('Carried over', carried, safePath),
  ];
  // The items were written as Markdown, and escaping them at each handoff would pile up backslashes.
  const open = todos.slice(0, MAX_TODOS).map(({ text }) => `- [ ] ${oneLine(maskSecrets(text), TODO_WIDTH)}`);
  open.push(...andMore(todos.length - MAX_TODOS).map((line) => `- ${line}, in that session's notes`));
  if (open.length > 0) parts.push('### Still open', open.join('\n'));
  return `${parts.join('\n\n')}\n`;
}

/** What the successor's agents are told. Undefined if there is nothing to hand over. */
export function handoffBrief({ note, todos, carried }: Handoff): string | undefined {
  if (note) return [...safeProse(note)].slice(0, BRIEF_CHARACTERS).join('');
  if (todos.length + carried.length === 0) return undefined;
  return `See ${ARTIFACTS_FOLDER}/${HANDOFF_FILE}: ${plural(todos.length, 'open to-do item')}, ${plural(carried.length, 'artifact')} carried over.`;
}

/** The artifacts that `wanted` names: one by its name or a unique end of it, or all those in a folder. */
export function matchArtifacts(artifacts: string[], wanted: string): string[] {
  if (artifacts.includes(wanted)) return [wanted];
  const name = wanted.replace(/^(.*?\/)??artifacts\/|^\.\//, '');
  const folder = name.replace(/\/*$/, '/');
  const exact = artifacts.filter((artifact) => artifact === name || artifact.startsWith(folder));
  if (exact.length > 0) return exact;
  const byEnd = artifacts.filter((artifact) => artifact.endsWith(`/${name}`));
  if (byEnd.length === 1) return byEnd;
  const hints = (byEnd.length > 0 ? byEnd : artifacts).slice(0, 10);
  throw byEnd.length > 0
    ? new GuardError('usage', `"${oneLine(wanted)}" names several artifacts.`, { hints })
    : new GuardError('not-found', `The session has no artifact "${oneLine(wanted)}".`, { hints });
}
