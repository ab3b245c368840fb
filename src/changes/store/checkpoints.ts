// A checkpoint is the origin of each line of one file after some of its steps, so that a hook goes through only
// the later ones. It holds no text, counts only while the log still has those very steps, and can be deleted.
import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { readBytes, readText } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import type { Change } from '../rules/change.js';
import type { Step } from '../rules/file-history.js';
import { type Line, LineHistory, type Origin, type TextsOf } from '../rules/line-history.js';
import type { Removal } from '../rules/line-returns.js';
import { writeAtomically } from './files.js';
import { projectGit } from './git.js';
import { allCheckouts, type ChangeRecord } from './location.js';
import { encodeName } from './names.js';

const FOLDER = 'lines';
/** Raised whenever the engine would give a line another origin, which sets all earlier checkpoints aside. */
const ENGINE = 4;
const NONE = -1;

/** Changes are given by the index of their step, and origins by their index in `origins`. */
interface Stored {
  steps: number;
  digest: string;
  origins: [writer: number, arranger: number, remover: number, ...contributors: number[]][];
  /** Pairs of an origin and how many lines in a row have it. */
  runs: number[];
  removals: (Omit<Removal, 'step' | 'lines'> & { step: number; lines: number[] })[];
}

export interface Checkpoint {
  /** How many of the steps `tracked` has gone through. */
  steps: number;
  tracked?: LineHistory;
  /** There is a checkpoint, but of more steps than were asked for. */
  isAhead?: boolean;
}

/** A history is known by its first step, which a rename does not alter. */
function fileFor({ local }: ChangeRecord, [first]: Step[]): string {
  return path.join(local, FOLDER, `${quickHash(`${first?.change?.id} ${first?.before.path}`)}.json`);
}

function digestOf(steps: Step[]): string {
  return quickHash(`${ENGINE} ${steps.map(({ change, after }) => `${change?.id} ${after.version}`).join()}`);
}

export function readCheckpoint(record: ChangeRecord, steps: Step[], textsOf: TextsOf): Checkpoint {
  const restore = (): Checkpoint | undefined => {
    const text = readText(fileFor(record, steps));
    if (text === undefined) return undefined;
    const stored = JSON.parse(text) as Stored;
    const last = steps[stored.steps - 1];
    if (!last) return { steps: 0, isAhead: true };
    if (stored.digest !== digestOf(steps.slice(0, stored.steps))) return undefined;
    const tracked = decode(stored, steps, textsOf(last.after), textsOf);
    return tracked && { steps: stored.steps, tracked };
  };
  return ignoringErrors(restore) ?? { steps: 0 };
}

function decode(stored: Stored, steps: Step[], texts: string[], textsOf: TextsOf): LineHistory | undefined {
  const changeAt = (index: number): Change | undefined => steps[index]?.change;
  const origins = stored.origins.map(
    ([writer, arranger, remover, ...contributors]): Origin => ({
      writer: changeAt(writer),
      arranger: changeAt(arranger),
      remover: changeAt(remover),
      contributors: contributors.flatMap((index) => changeAt(index) ?? []),
    }),
  );
  const lines: Line[] = [];
  for (let at = 0; at < stored.runs.length; at += 2) {
    const [origin, end] = [origins[stored.runs[at] ?? NONE], lines.length + (stored.runs[at + 1] ?? 0)];
    if (!origin || end > texts.length) return undefined;
    while (lines.length < end) lines.push({ text: texts[lines.length] as string, origin });
  }
  const removals = stored.removals.map((removal) => ({
    ...removal,
    step: steps[removal.step] as Step,
    lines: removal.lines.map((index) => origins[index] && { text: '', origin: origins[index] }),
  }));
  return lines.length === texts.length ? new LineHistory(textsOf, lines, removals) : undefined;
}

export function writeCheckpoint(record: ChangeRecord, steps: Step[], tracked: LineHistory): void {
  save(fileFor(record, steps), JSON.stringify(encode(steps, tracked)));
}

/** Takes no lock and may fail, as in a read-only store: the next reader then has more to work out. */
function save(file: string, data: string | Buffer): void {
  ignoringErrors(() => writeAtomically(file, data));
}

/**
 * Looks up the blob id that a commit has for a path. The listing of the latest commit asked for is kept, which
 * spares most hooks a run of git.
 */
export function blobsOfCommit(record: ChangeRecord, commit: string): (name: string) => string | undefined {
  const file = path.join(record.local, FOLDER, 'commit');
  // The commit's id comes last, so that a listing which was cut short is not used.
  const mark = Buffer.from(`${commit}\n`);
  const kept = readBytes(file);
  const isKept = kept?.subarray(-mark.length).equals(mark);
  const listing =
    kept && isKept ? kept : Buffer.concat([projectGit(record, ['ls-tree', '-r', '-z', commit, '--']), mark]);
  if (!isKept) save(file, listing);
  return (name) => {
    const end = listing.indexOf(encodeName(`\t${name}\0`));
    return end < 0 ? undefined : listing.toString('latin1', listing.lastIndexOf(' ', end) + 1, end);
  };
}

function encode(steps: Step[], { lines, removals }: LineHistory): Stored {
  const stepIndexes = new Map(steps.map((step, index) => [step, index]));
  const changeIndexes = new Map(steps.map(({ change }, index) => [change, index]));
  const indexOf = (change: Change | undefined): number => (change && changeIndexes.get(change)) ?? NONE;
  const origins = new Map<Origin, number>();
  const numberOf = (origin: Origin): number =>
    origins.get(origin) ?? origins.set(origin, origins.size).size - 1;
  const runs: number[] = [];
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const { origin } = lines[start] as Line;
    while (lines[end]?.origin === origin) end++;
    runs.push(numberOf(origin), end - start);
  }
  return {
    steps: steps.length,
    digest: digestOf(steps),
    runs,
    removals: removals.map((removal) => ({
      ...removal,
      step: stepIndexes.get(removal.step) ?? NONE,
      lines: removal.lines.map((line) => (line ? numberOf(line.origin) : NONE)),
    })),
    origins: [...origins.keys()].map(({ writer, arranger, remover, contributors }) => [
      indexOf(writer),
      indexOf(arranger),
      indexOf(remover),
      ...contributors.map(indexOf),
    ]),
  };
}

/** Deletes the checkpoints of every checkout. They hold hashes of removed lines. */
export function dropCheckpoints(record: ChangeRecord): void {
  for (const { local } of allCheckouts(record))
    fs.rmSync(path.join(local, FOLDER), { recursive: true, force: true });
}
