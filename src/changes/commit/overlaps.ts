// Agents in two worktrees cannot see each other's edits, and would learn only at the merge that they changed the same lines.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { leaveMessage } from '../../agents/messages.js';
import { readRecentAgents } from '../../agents/presence.js';
import { ignoringErrors } from '../../lib/errors.js';
import { isUnder } from '../../lib/relative-paths.js';
import { commandWord, named } from '../../lib/text.js';
import { createNote, exists } from '../../workspace/files.js';
import { SESSIONS_DIR } from '../../workspace/layout.js';
import { quickHash } from '../../workspace/paths.js';
import { stateFile } from '../../workspace/workspace.js';
import { headCommit } from '../capture/git-position.js';
import { committedFiles } from '../capture/project.js';
import { Histories } from '../histories.js';
import type { Change } from '../rules/change.js';
import { type Committed, diffToCommit } from '../rules/committed.js';
import { selectChanges } from '../select.js';
import { projectGit } from '../store/git.js';
import { type ChangeRecord, locateRecord, recordAt } from '../store/location.js';

const LOOK_BACK_MS = 24 * 3_600_000;
/** Each comparison reads two histories, and a hook must stay quick. */
const MAX_COMPARED = 10;

interface Side {
  agent: string;
  record: ChangeRecord;
}

/** Leaves both agents a message, once for each file, where these changes and a live agent's elsewhere overlap. */
export function tellOfOverlaps(guard: Guard, changes: Change[]): void {
  const { workspace } = guard;
  const record = locateRecord(workspace, guard.env);
  if (!record.repository || !exists(path.join(record.repository.commonDir, 'worktrees'))) return;
  for (const change of changes) {
    const own = sideOf(record, change);
    if (!own) continue;
    const untold = new Map<string, { other: Side; name: string }>();
    for (const theirs of changesElsewhere(guard, record, change)) {
      const other = sideOf(record, theirs);
      if (!other) continue;
      for (const { path: name } of theirs.files) {
        const key = quickHash(JSON.stringify(['overlap', name, [own.agent, other.agent].sort()]));
        const note = stateFile(workspace, 'shown', key);
        if (!exists(note)) untold.set(note, { other, name });
      }
    }
    for (const [note, { other, name }] of [...untold].slice(0, MAX_COMPARED)) {
      const overlap = firstOverlap(name, own, other);
      if (!overlap || !createNote(note, {})) continue;
      leaveMessage(workspace, own.agent, messageAbout(other, name, overlap.ownLine));
      leaveMessage(workspace, other.agent, messageAbout(own, name, overlap.otherLine));
    }
  }
}

function sideOf(record: ChangeRecord, { agent, worktree, byGit }: Change): Side | undefined {
  const where = agent && !byGit ? recordAt(record, worktree) : undefined;
  return agent && where ? { agent, record: where } : undefined;
}

/** What the live agents of other checkouts have lately changed in the same files. */
function changesElsewhere(guard: Guard, record: ChangeRecord, { agent, worktree, files }: Change): Change[] {
  const now = guard.now();
  const agents = readRecentAgents(guard.workspace, now)
    .filter(({ id, ended, checkout }) => !ended && id !== agent && checkout !== worktree)
    .map(({ id }) => id);
  const paths = files.map((file) => file.path).filter((name) => !isUnder(name, SESSIONS_DIR));
  if (agents.length === 0 || paths.length === 0) return [];
  return selectChanges(record, { paths, since: new Date(now.getTime() - LOOK_BACK_MS) }).filter(
    (change) => change.worktree !== worktree && agents.includes(change.agent ?? ''),
  );
}

/** Like a merge, this compares both sides with the commit that they have in common. Lines are numbered from 1. */
function firstOverlap(name: string, own: Side, other: Side) {
  const heads = [own, other].flatMap(({ record }) => headCommit(record) ?? []);
  const common =
    new Set(heads).size < 2
      ? heads[0]
      : ignoringErrors(() =>
          projectGit(own.record, ['merge-base', ...heads])
            .toString()
            .trim(),
        );
  const base = committedFiles(own.record, common, [name]).get(name);
  const theirs = hunksBy(other, name, base);
  for (const { from, to, text, line } of hunksBy(own, name, base)) {
    const rival = theirs.find((hunk) => hunk.text !== text && (!base || (hunk.from < to && from < hunk.to)));
    if (rival) return { ownLine: line, otherLine: rival.line };
  }
  return undefined;
}

/** Where an agent's writing makes the file differ from `base`. `from` and `to` count the lines of `base`. */
function hunksBy({ agent, record }: Side, name: string, base: Committed | undefined) {
  const histories = new Histories(record, [name]);
  const file = histories.files.findLast(({ now }) => now.path === name);
  if (!file) return [];
  const { hunks, before: present, after: original } = diffToCommit(histories.tracked(file), name, base);
  return hunks.flatMap(({ start, end, from, to }) => {
    const written = present.slice(start, end);
    const isTheirs =
      written.some(({ origin }) => origin.writer?.agent === agent) ||
      original.slice(from, to).some(({ origin }) => origin.remover?.agent === agent);
    return isTheirs ? { from, to, line: start + 1, text: written.map(({ text }) => text).join('\n') } : [];
  });
}

function messageAbout({ agent, record }: Side, name: string, line: number): string {
  const who = shortName(agent);
  return [
    `session-guard: you and ${named(who)}, who works in ${named(record.checkout)}, have both changed the same lines of ${named(name)}, near your line ${line}. They will conflict when merged.`,
    `To agree on them: session-guard tell ${commandWord(who)} <text>`,
  ].join('\n');
}
