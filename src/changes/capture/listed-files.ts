import path from 'node:path';
import { steadyNow } from '../../lib/caller.js';
import { GuardError } from '../../lib/errors.js';
import { inlineList } from '../../lib/text.js';
import { type ChangeRecord, locateRecord } from '../store/location.js';
import { withLock } from '../store/lock.js';
import type { ScanState } from '../store/scan-state.js';
import { compact, isCompact, Snapshot } from '../store/snapshot.js';
import type { Scan } from './capture.js';
import * as listing from './listing.js';
import type { Recording } from './recording.js';
import type { Depth } from './scan.js';
import { CLOCK_SLACK_MS } from './timeline.js';
import { isIgnoreFile, watchCheckout } from './watched-files.js';

/** A listing is stopped once it has taken this many times as long as a slow one. */
const LISTING_PATIENCE = 8;
/** More new or changed files than this could not be read in time, so that is not tried. */
const MAX_CANDIDATES = 500_000;

/** What a scan of the whole checkout has found out before it takes the lock. */
export interface CheckoutListing
  extends Pick<Scan, 'candidates' | 'adopted' | 'dropped' | 'rulesChanged' | 'missedBy'> {
  /** How many files git listed as new or changed. */
  listedFiles?: number;
  /** What a listing adds to the state. */
  listed?: ScanState;
}

interface Listing {
  before: ScanState;
  stamps: { rules: string; tracked: string };
  options: string[];
  /** The nested repositories of the last listing that are still there. */
  nested: string[];
  depth: Depth;
  /** What the watcher saw. Undefined if there is none, or it may have missed something. */
  seen?: string[];
}

export function listCandidates(
  recording: Recording,
  { before, stamps, options, nested: still, depth, seen }: Listing,
): CheckoutListing {
  const { record, limits, watcher } = recording;
  if (stamps.rules !== before.rules) listing.copyProjectRules(record);
  listing.excludeFromListings(record, still);
  // Skip compaction if this listing only double-checks the watcher, since rewriting a large index is slow.
  if (!seen && !isCompact(record)) withLock(record, (lock) => compact(record, lock));
  const snapshot = new Snapshot(record);
  if (watcher && !seen && before.scannedAt !== undefined)
    watchCheckout({ record, watcher, snapshot, options });

  const began = steadyNow();
  const listed = listing.listDifferences(record, options, limits.slowListing * LISTING_PATIENCE);
  const wasSlow = steadyNow() - began > limits.slowListing;
  if (listed.length > MAX_CANDIDATES) throw new GuardError('too-large', 'There are too many new files.');
  const files = listed.filter((name) => !name.endsWith('/'));
  const nested = [...still, ...nestedRepositories(recording, listed)];
  listing.excludeFromListings(record, nested);

  const rulesChanged =
    stamps.rules !== before.rules ||
    stamps.tracked !== before.tracked ||
    still.length !== (before.nested?.length ?? 0) ||
    (!seen && files.some(isIgnoreFile));
  const { tracked = [], dropped = [] } = rulesChanged ? listing.listIgnored(record, options) : {};
  const others = listing.listOtherArtifacts(record, options, before.artifacts);
  const isListed = new Set(others.names.length > 0 ? files : []);
  const adopted = [...tracked, ...others.names.filter((name) => !isListed.has(name))];
  const [noticed, agents] = [new Set(seen), [...(watcher?.agents ?? [])]];
  watcher?.agents.clear();
  const isMissed = (name: string, changedAt: number): boolean =>
    !noticed.has(name) && changedAt < (before.scannedAt ?? 0) - CLOCK_SLACK_MS;
  return {
    candidates: [
      ...files,
      ...noticed,
      ...snapshot.uncertainToGit(Date.now()),
      ...(depth === 'thorough' && before.scannedAt !== undefined ? listing.listTouched(record) : []),
    ],
    listedFiles: files.length,
    adopted: adopted.filter((name) => !snapshot.entry(name)),
    dropped,
    rulesChanged,
    missedBy: seen && ((name, changedAt) => (isMissed(name, changedAt) ? agents : undefined)),
    listed: {
      ...stamps,
      nested,
      artifacts: others.stamp,
      slowListings: wasSlow ? (before.slowListings ?? 0) + 1 : 0,
    },
  };
}

/** A worktree of this repository is recorded as a checkout of its own, so it does not count. */
export function foreignRepositories(record: ChangeRecord, folders: string[]): string[] {
  return folders.filter((folder) => {
    const checkout = path.join(record.checkout, folder);
    const { repository } = locateRecord({ root: checkout, checkout }, record.env);
    return !repository || repository.commonDir !== record.repository?.commonDir;
  });
}

function nestedRepositories({ record, warn }: Recording, listed: string[]): string[] {
  const folders = listed.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1));
  const foreign = foreignRepositories(record, folders);
  if (foreign.length > 0) {
    const names = inlineList(foreign, 3);
    warn(`Changes inside a submodule or nested repository are not recorded: ${JSON.stringify(names)}.`);
  }
  return folders;
}
