// `changes` and `blame`, in the shape that the CLI prints as JSON and the library returns. They write nothing.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { callerOf } from '../agents/tickets.js';
import { readingFilter } from '../history/sharing.js';
import { GuardError } from '../lib/errors.js';
import { MASK, maskSecrets } from '../lib/secrets.js';
import { findSession } from '../sessions/store.js';
import { physicalPath, within } from '../workspace/paths.js';
import { committedWriters } from './authorship/committed-writers.js';
import { outranks } from './authorship/match.js';
import type { Writer } from './authorship/versions.js';
import { writersOf } from './blame.js';
import { isSecretFile } from './capture/secret-copies.js';
import { diffOf, versionsOf } from './diffs.js';
import { recordedPath } from './given-paths.js';
import { maskerFor } from './masking.js';
import { openRecord, whyNotRecording } from './open.js';
import { type Certainty, type Change, kindOf } from './rules/change.js';
import { selectChanges } from './select.js';
import { findGit } from './store/git.js';
import type { ChangeRecord } from './store/location.js';
import { readPrompt } from './store/prompts.js';
import { resolveWhose, type Whose } from './whose.js';

/** The versions of this many changes are in memory at a time. */
const DIFFED_AT_ONCE = 200;

export interface ChangedFile {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** With the option `diff`: the hunks of a unified diff, after a line for what they cannot show, such as a mode. */
  diff?: string;
}

export interface ListedChange {
  id: string;
  at: string;
  agent: string | null;
  certainty: Certainty;
  /** For a `shared` change, the agents whose commands were running. Otherwise empty. */
  candidates: string[];
  session: string | null;
  /** One prompt to one agent, with all that it and its subagents changed for it. */
  turn: string | null;
  prompt: string | null;
  tool: string | null;
  files: ChangedFile[];
  /** Only for a change in a linked worktree: its folder, which `files` are relative to. */
  worktree?: string;
  /** Only where git put the files in place, as by a checkout, a merge or a stash. */
  byGit?: true;
}

export interface ChangesOptions extends Whose {
  /** Files or folders, from the current folder. */
  paths?: string[];
  session?: string;
  /** A date, or a duration before now such as `2h`. */
  since?: string | Date;
  /** At most this many, the latest. */
  last?: number;
  diff?: boolean;
  /** Leaves secrets unmasked. */
  raw?: boolean;
}

export interface BlameOptions {
  /** Only these lines, as `<from>,<to>`. They are numbered from 1, and either end may be left out. */
  lines?: string;
  /** Leaves secrets unmasked. */
  raw?: boolean;
}

export interface BlamedLine {
  line: number;
  text: string;
  agent: string | null;
  change: string | null;
  prompt: string | null;
  at: string | null;
  certainty: Certainty | null;
}

/** The recorded changes, oldest first. */
export function changes(guard: Guard, options: ChangesOptions = {}): ListedChange[] {
  const { paths = [], session, last, diff, raw } = options;
  const record = openRecord(guard);
  const selected = selectChanges(record, {
    ...resolveWhose(guard, record, options, callerOf(guard, 'changes', paths)),
    paths: paths.map((given) => recordedPath(guard, given)),
    session: session === undefined ? undefined : findSession(guard.workspace, session).id,
    last,
    wholeCalls: true,
  });
  warnIfOff(guard);
  const [promptOf, mask] = [promptReader(guard, record, raw), maskerFor(guard.workspace, raw)];
  const listed: ListedChange[] = [];
  for (let start = 0; start < selected.length; start += DIFFED_AT_ONCE) {
    const batch = selected.slice(start, start + DIFFED_AT_ONCE);
    const read = diff ? versionsOf(record, batch) : undefined;
    for (const change of batch) {
      const { id, at, agent = null, certainty, candidates = [], turn = null, tool = null } = change;
      const { session = null, worktree, byGit } = change;
      const files = change.files.map((file) => ({
        path: file.path,
        kind: kindOf(file),
        ...(read && { diff: diffOf(change, file, read, mask) }),
      }));
      const always = {
        id,
        at,
        agent,
        certainty,
        candidates,
        session,
        turn,
        prompt: promptOf(change),
        tool,
        files,
      };
      listed.push({ ...always, ...(worktree && { worktree }), ...(byGit && { byGit }) });
    }
  }
  return listed;
}

/** Each line of a file as it is now, with who wrote it. */
export function blame(
  guard: Guard,
  file: string,
  { raw, lines: range = '1,' }: BlameOptions = {},
): BlamedLine[] {
  const record = openRecord(guard);
  const name = recordedPath(guard, file);
  const target = within(record.checkout, physicalPath(path.join(record.checkout, name))) ?? name;
  const lines = blameLines(record, target);
  warnIfOff(guard);
  // In a secret file, any value may be a secret.
  const isSecret = !raw && isSecretFile(record, target);
  const texts = lines.map(({ text }) => (isSecret && text ? MASK : text));
  const shown = maskerFor(guard.workspace, raw)(texts.join('\n')).split('\n');
  const promptOf = promptReader(guard, record, raw);
  const [from, to] = parseRange(range, lines.length);
  return lines.slice(from - 1, to).map(({ writer }, offset) => ({
    line: from + offset,
    text: shown[from + offset - 1] ?? '',
    agent: writer?.agent ?? null,
    change: writer?.id || null,
    prompt: writer ? promptOf(writer) : null,
    at: writer?.at ?? null,
    certainty: writer?.certainty ?? null,
  }));
}

/** Reads a range as `git blame -L` does, where `40,+5` is five lines. */
function parseRange(range: string, length: number): [from: number, to: number] {
  const [whole, first, plus, last] = /^(\d*)(?:,(\+?)(\d*))?$/.exec(range) ?? [];
  const from = Number(first || 1);
  const to = last ? Number(last) + (plus ? from - 1 : 0) : Infinity;
  if (!whole || from < 1 || to < from)
    throw new GuardError('usage', `${JSON.stringify(range)} is not a range of lines, such as 40,60.`);
  if (from > Math.max(length, 1))
    throw new GuardError('usage', `The range begins at line ${from}, but the file has only ${length}.`);
  return [from, to];
}

/** This checkout's history comes first. Lines that it gives no writer may have come through a commit. */
function blameLines(record: ChangeRecord, name: string): { text: string; writer?: Writer }[] {
  const lines = writersOf(record, name);
  if (lines.every(({ writer }) => writer?.certainty === 'named') || !findGit(record.env)) return lines;
  const texts = lines.map(({ text }) => text);
  const committed = committedWriters(record, name, texts);
  return lines.map(({ text, writer }, index) => {
    const match = committed[index];
    return { text, writer: match && outranks(match, writer) ? match.writer : writer };
  });
}

function warnIfOff(guard: Guard): void {
  const reason = whyNotRecording(guard);
  if (reason) guard.notify({ kind: 'warning', message: `Changes are not being recorded: ${reason}.` });
}

export function promptReader(
  guard: Guard,
  record: ChangeRecord,
  raw = false,
): (change: Pick<Change, 'prompt' | 'agent'>) => string | null {
  const may = readingFilter(guard);
  const known = new Map<string, string | null>();
  return ({ prompt: id, agent = '' }) => {
    if (!id || !guard.config.history || !may(agent)) return null;
    if (!known.has(id)) {
      const text = readPrompt(record, id);
      known.set(id, text === undefined ? null : raw ? text : maskSecrets(text));
    }
    return known.get(id) ?? null;
  };
}
