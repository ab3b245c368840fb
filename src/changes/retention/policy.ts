// What a prune drops: by age, only committed or undone work; at the size limit, the least valuable first.
import { tally } from '../../lib/lists.js';
import { blobOf, type Change } from '../rules/change.js';
import type { Step } from '../rules/file-history.js';
import type { Episode } from './episodes.js';

export interface StoreContents {
  /** Of every file in every checkout. */
  episodes: Episode[];
  /** The log, oldest first. */
  changes: Change[];
  /** The path of a file that has each blob now. */
  present: Map<string, string>;
  sizes: Map<string, { bytes: number; onDisk: number }>;
  /** The ids of the changes that overwrote somebody's work, which nobody has restored. */
  losses: Set<string>;
}

export interface Limits {
  now: number;
  expireBefore?: number;
  /** How many bytes the log and the blobs may take up afterwards. */
  room: number;
}

export interface Drops {
  steps: Set<Step>;
  /** Blobs that go although a file still has those bytes. */
  present: Set<string>;
  /** The paths that lose uncommitted or destroyed work to the size limit. */
  unsettled: Set<string>;
}

/** The order in which things go at the size limit. "Bulk" is a large or generated file. */
const RANKS = [
  'settled bulk',
  'superseded bulk',
  'present bulk',
  'settled',
  'uncommitted bulk',
  'destroyed bulk',
  'present',
  'uncommitted',
  'destroyed',
] as const;
type Rank = (typeof RANKS)[number];

const LARGE_BYTES = 1024 * 1024;
const GENERATED =
  /(?:^|\/)(?:dist|build|target|coverage|generated|__snapshots__)\/|(?:[.-]lock(?:\.json|\.yaml|b)?|\.min\.\w+|\.map|\.log|(?:^|\/)go\.sum)$/;
/** About what one file's entry adds to the log. */
const ENTRY_BYTES = 300;

export function chooseDrops(holdings: StoreContents, { now, expireBefore, room }: Limits): Drops {
  const drops: Drops = { steps: new Set(), present: new Set(), unsettled: new Set() };
  const dates = correctedDates(holdings.changes, now);
  const candidates: { rank: Rank; date: number; path: string; blobs: string[]; step?: Step }[] = [];
  for (const episode of holdings.episodes) {
    const dateOf = ({ change }: Step): number => (change && dates.get(change)) ?? 0;
    // An episode expires as a whole, so that its lines' writers can be worked out one last time.
    const isOld = expireBefore !== undefined && episode.steps.every((step) => dateOf(step) < expireBefore);
    for (const step of episode.steps.filter(({ change }) => change)) {
      const rank = rankOf(step, episode, holdings);
      const [date, blobs] = [dateOf(step), blobsNeededToUndo(step, holdings)];
      if (isOld && rank.startsWith('settled')) drops.steps.add(step);
      else candidates.push({ rank, date, path: step.after.path, blobs, step });
    }
  }
  for (const [blob, path] of holdings.present) {
    const rank = isBulk(path, [blob], holdings) ? 'present bulk' : 'present';
    candidates.push({ rank, date: 0, path, blobs: [blob] });
  }

  const holders = tally(candidates.flatMap(({ blobs }) => blobs));
  const sizeOf = (id: string): number => holdings.sizes.get(id)?.onDisk ?? 0;
  let total = candidates.filter(({ step }) => step).length * ENTRY_BYTES;
  for (const id of holders.keys()) total += sizeOf(id);

  candidates.sort((a, b) => RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank) || a.date - b.date);
  for (const { rank, path, blobs, step } of candidates) {
    if (total <= room) break;
    if (step) {
      drops.steps.add(step);
      total -= ENTRY_BYTES;
    }
    for (const id of blobs) {
      holders.set(id, (holders.get(id) ?? 0) - 1);
      if (holders.get(id) === 0) total -= sizeOf(id);
    }
    if (!rank.startsWith('settled') && (step || blobs.some(sizeOf))) drops.unsettled.add(path);
  }
  for (const id of holdings.present.keys()) if (holders.get(id) === 0) drops.present.add(id);
  return drops;
}

/**
 * Each change's date, made no earlier than those before it in the log. That corrects for a clock that was briefly
 * behind.
 */
function correctedDates(changes: Change[], now: number): Map<Change, number> {
  let latest = 0;
  return new Map(
    changes.map((change) => {
      const own = Date.parse(change.at) || now;
      // A date in the future must not keep all later changes from expiring.
      if (own <= now) latest = Math.max(latest, own);
      return [change, Math.max(own, latest)];
    }),
  );
}

function rankOf(step: Step, { steps, fate }: Episode, holdings: StoreContents): Rank {
  const bulk = isBulk(step.after.path, blobsOf(step), holdings);
  // Where the record did not see the work go, as with a removed worktree, the step before that holds its bytes.
  const isLast = step === steps.findLast(({ change }) => change);
  if (holdings.losses.has(step.change?.id ?? '') || (fate === 'destroyed' && (isLast || !bulk)))
    return bulk ? 'destroyed bulk' : 'destroyed';
  if (fate === 'committed' || fate === 'undone') return bulk ? 'settled bulk' : 'settled';
  if (!bulk) return 'uncommitted';
  return isLast ? 'uncommitted bulk' : 'superseded bulk';
}

function blobsOf({ before, after }: Step): string[] {
  return [before.version, after.version].flatMap((version) => (version ? blobOf(version) : []));
}

/**
 * The blobs needed to undo a step. Its resulting blob is not needed while the file on disk still has those contents.
 */
function blobsNeededToUndo(step: Step, { present }: StoreContents): string[] {
  const before = step.before.version && blobOf(step.before.version);
  return blobsOf(step).filter((id) => id === before || present.get(id) !== step.after.path);
}

function isBulk(path: string, blobs: string[], { sizes }: StoreContents): boolean {
  return GENERATED.test(path) || blobs.some((id) => (sizes.get(id)?.bytes ?? 0) > LARGE_BYTES);
}
