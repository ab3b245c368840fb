// Whose work is in a file: each line's writer, what of it is not committed, and what a change took away.
import { headCommit } from './capture/git-position.js';
import { committedFiles } from './capture/project.js';
import { Histories, underAny } from './histories.js';
import { type Change, isBy } from './rules/change.js';
import {
  type Committed,
  committedLines,
  inCommit,
  isAsCommitted,
  stepsSinceCommit,
} from './rules/committed.js';
import { isStandIn, readable } from './rules/content.js';
import type { FileHistory } from './rules/file-history.js';
import type { Line } from './rules/line-history.js';
import type { ChangeRecord } from './store/location.js';

/** One owner's work in one file. */
export interface Work {
  path: string;
  /** Undefined for the person's work, and for work whose owner is not known. */
  agent?: string;
  parent?: string;
  /** Whether any of it is `named`. Otherwise it is only likely to be this agent's. */
  certain: boolean;
  /** The lines that the owner wrote, numbered from 1. None if the file is binary, or the owner only removed some. */
  lines: { line: number; text: string }[];
  /** The recorded changes that it comes from. */
  changes: Change[];
}

export interface LostWork extends Work {
  /** The change that took it away, which `undo --change` takes back. */
  change: Change;
  /** `reverted`: the file is as committed again. `overwritten`: any other edit that removed the lines. */
  how: 'deleted' | 'reverted' | 'overwritten';
}

/** A piece of work: a line that was written, or without one, a removal or a change to a file with no lines. */
interface Piece {
  writer?: Change;
  line?: { line: number; text: string };
}

/**
 * The uncommitted work in these files or folders (`''` is the whole checkout), by file and owner. It covers
 * files with a recorded change: what else is uncommitted is older than the record, and no agent's.
 */
export function uncommittedWork(record: ChangeRecord, paths: string[]): Work[] {
  const histories = new Histories(record, paths);
  const [wanted, head, { read }] = [underAny(paths), headCommit(record), histories.blobs];
  const files = histories.files.filter((file) => namesOf(file).some(wanted));
  const commit = committedFiles(record, head, files.flatMap(namesOf));
  // A rename is work even if the bytes are as committed.
  const changed = files.filter((file) => !isAsCommitted(file.now.version, commit.get(file.now.path), read));
  histories.preload(changed);
  return changed.flatMap((file) => {
    const committed = committedAs(file, commit);
    const lines = histories.lines(file);
    const inHead = committedLines(lines, committed);
    const written = numbered(lines.filter(({ present }) => present)).filter(({ of }) => !inHead.has(of));
    const pieces: Piece[] = written.map(({ of, line }) => ({ writer: of.writer, line }));
    for (const line of inHead) if (!line.present) pieces.push({ writer: removerOf(line) });
    // A rename, or a new file with nothing in it.
    const steps = stepsSinceCommit(file, committed, head);
    const moved = steps.findLast(({ before, after }) => before.path !== after.path);
    const unexplained = pieces.length === 0 && file.now.version ? steps.at(-1) : undefined;
    const step = (commit.has(file.now.path) ? undefined : moved) ?? unexplained;
    if (step && !step.change?.byGit && !step.change?.undoes) pieces.push({ writer: step.change });
    return byOwner(file.now.path, pieces);
  });
}

/**
 * The uncommitted work that these changes of one call took away, other than that of `agent` and its
 * subagents. Line numbers are those from before the change.
 */
export function lostWork(record: ChangeRecord, changes: Change[], agent: string): LostWork[] {
  return changes.flatMap((change) => {
    const paths = change.files.filter(({ before }) => before).map(({ path }) => path);
    if (change.undoes || paths.length === 0) return [];
    const histories = new Histories(record, paths);
    const hit = histories.files.flatMap((file) => {
      const index = file.steps.findIndex(
        (step) => step.change?.id === change.id && step.change.at === change.at,
      );
      const step = file.steps[index];
      return step?.before.version
        ? [{ step, file: { steps: file.steps.slice(0, index + 1), now: step.after } }]
        : [];
    });
    const commit = committedFiles(
      record,
      change.head,
      hit.flatMap(({ file }) => namesOf(file)),
    );
    const { read } = histories.blobs;
    histories.blobs.load(hit.flatMap(({ step }) => step.before.version ?? []));
    const atStake = hit.filter(
      ({ step, file }) => !isAsCommitted(step.before.version, committedAs(file, commit), read),
    );
    histories.preload(atStake.map(({ file }) => file));

    return atStake.flatMap(({ step, file }) => {
      const committed = committedAs(file, commit);
      const isHit = (line: Line): boolean => line.events.at(-1)?.step === step;
      const lines = histories.lines(file);
      const old = numbered(lines.filter((line) => line.present !== isHit(line)));
      const safe = inCommit(
        old.map(({ of }) => of.text),
        committed,
      );
      const pieces: Piece[] = old
        .filter(({ of }, index) => isHit(of) && !safe[index])
        .map(({ of, line }) => ({ writer: of.writer, line }));
      const reverted = isAsCommitted(step.after.version, committed, read);
      // Bringing a committed line back discards its removal.
      for (const line of reverted ? lines : [])
        if (line.present && isHit(line) && line.events.length > 1)
          pieces.push({ writer: line.events.at(-2)?.step.change });
      const how = step.after.version ? (reverted ? 'reverted' : 'overwritten') : 'deleted';
      const others = pieces.filter(({ writer }) => !writer || !isBy(writer, agent));
      return byOwner(step.before.path, others).map((work): LostWork => ({ ...work, change, how }));
    });
  });
}

/** The paths that a file has had, latest first. */
export function namesOf({ steps, now }: FileHistory): string[] {
  return [...new Set([now.path, ...steps.map(({ before }) => before.path).reverse()])];
}

/** The file as committed, which may be under a name that it had before a rename. */
export function committedAs(file: FileHistory, commit: Map<string, Committed>): Committed | undefined {
  return namesOf(file)
    .map((name) => commit.get(name))
    .find(Boolean);
}

/** Who removed a line. An undo or git that removed it once more only put back an earlier removal. */
function removerOf({ events }: Line): Change | undefined {
  return events.findLast(({ found, step: { change } }) => found.present && !change?.undoes && !change?.byGit)
    ?.step.change;
}

function numbered(lines: Line[]): { of: Line; line: Piece['line'] }[] {
  return lines.map((of, index) => ({
    of,
    line: isStandIn(of.text) ? undefined : { line: index + 1, text: readable(of.text) },
  }));
}

function byOwner(path: string, pieces: Piece[]): Work[] {
  const owners = new Map<string | undefined, Work>();
  for (const { writer, line } of pieces) {
    const work = owners.get(writer?.agent) ?? {
      path,
      agent: writer?.agent,
      parent: writer?.parent,
      certain: false,
      lines: [],
      changes: [],
    };
    owners.set(work.agent, work);
    if (line) work.lines.push(line);
    if (writer && !work.changes.includes(writer)) work.changes.push(writer);
    work.certain ||= writer?.certainty === 'named';
  }
  return [...owners.values()];
}
