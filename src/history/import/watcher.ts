import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../lib/errors.js';
import { isMissing, statOf } from '../../workspace/files.js';
import type { Pass, TranscriptImporter } from './importer.js';
import { isRelevantTo } from './roots.js';

/** The debounce delay, which turns a burst of writes into one pass. */
const SETTLE_MS = 10;
const POLL_MS = { least: 2000, most: 60_000, watchFailed: 500 };
/** The poll interval is this many times the cost of a pass, within `POLL_MS`. */
const POLL_SHARE = 400;
/** A database's commit raises no event, so after a write to its log it is looked at again for a while. */
const COMMIT_MS = { every: 250, within: 10_000 };

interface WatchHandlers {
  signal?: AbortSignal;
  onPass(pass: Pass): void;
  onWarning(message: string): void;
}

/**
 * Runs passes until `signal` aborts: at once when a folder reports a change, and on a slow poll for changes
 * that none reports. Folders are watched rather than files, whose watches go silent after a rename.
 */
export async function keepImporting(
  importer: TranscriptImporter,
  { signal, onPass, onWarning }: WatchHandlers,
): Promise<void> {
  const watches = new Map<string, { watcher: fs.FSWatcher; identity: string }>();
  /** The changed files, or undefined if any file may have changed. */
  let touched: Set<string> | undefined;
  /** For each database, the time until which it is rechecked for a commit. */
  const committing = new Map<string, number>();
  let waking: AbortController | undefined;
  const wake = (): void => waking?.abort();
  let [due, watchFailed, pollAt, lastTookMs] = [true, false, 0, 0];

  const onChange = (folder: string, kind: string, name: string | null): void => {
    const file = path.join(folder, name?.replace(/-wal$/, '') ?? '');
    if (file.endsWith('-shm') || !importer.roots.some((root) => isRelevantTo(root, file))) return;
    if (name?.endsWith('-wal')) committing.set(file, performance.now() + COMMIT_MS.within);
    if (kind === 'rename' || !name) touched = undefined;
    else touched?.add(file);
    due = true;
    wake();
  };
  const rewatch = (): void => {
    const current = new Map(importer.folders.map((folder) => [folder, identityOf(folder)]));
    for (const [folder, { watcher, identity }] of watches) {
      if (current.get(folder) === identity) continue;
      watcher.close();
      watches.delete(folder);
    }
    for (const [folder, identity] of current) {
      if (watches.has(folder)) continue;
      try {
        const watcher = fs.watch(folder, (kind, name) => onChange(folder, kind, name));
        watches.set(folder, { identity, watcher: watcher.on('error', () => watches.delete(folder)) });
        // Whatever was written before the watch began has raised no event.
        onChange(folder, 'rename', null);
      } catch (error) {
        if (isMissing(error)) continue;
        if (!watchFailed) onWarning(`${folder} cannot be watched, so it is polled: ${messageOf(error)}`);
        watchFailed = true;
      }
    }
  };

  signal?.addEventListener('abort', wake);
  try {
    while (!signal?.aborted) {
      const began = performance.now();
      for (const [file, until] of committing) {
        if (began < until && importer.knows(file)) touched?.add(file);
        else if (began >= until) committing.delete(file);
      }
      const only = began < pollAt ? touched : undefined;
      const { folders } = importer;
      [touched, due] = [new Set(), false];
      const pass = importer.pass(only);
      if (importer.folders !== folders) rewatch();
      if (!only) {
        // One pass may be slow because it had files to read, so the cost of polling is estimated from the last two.
        const tookMs = performance.now() - began;
        pollAt = performance.now() + pollInterval(Math.min(tookMs, lastTookMs), watchFailed);
        lastTookMs = tookMs;
      }
      onPass(pass);
      if (!due && !signal?.aborted) {
        const untilPoll = Math.max(0, pollAt - performance.now()) + 1;
        const delay = Math.min(untilPoll, committing.size > 0 ? COMMIT_MS.every : Infinity);
        waking = new AbortController();
        await sleep(delay, undefined, { signal: waking.signal }).catch(() => {});
      }
      await sleep(SETTLE_MS);
    }
  } finally {
    signal?.removeEventListener('abort', wake);
    for (const { watcher } of watches.values()) watcher.close();
  }
}

/** A folder that was removed and made again needs a new watch. */
function identityOf(folder: string): string {
  const stats = statOf(folder);
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

function pollInterval(costMs: number, watchFailed: boolean): number {
  if (watchFailed) return POLL_MS.watchFailed;
  return Math.min(POLL_MS.most, Math.max(POLL_MS.least, costMs * POLL_SHARE));
}
