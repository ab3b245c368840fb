// The upkeep that hooks do for `state/`: making it usable, limiting warnings, and removing what has expired.
import fs from 'node:fs';
import path from 'node:path';
import { callerEnv } from '../lib/caller.js';
import { asGuardError, errnoOf } from '../lib/errors.js';
import { inlineList, named } from '../lib/text.js';
import {
  isStateReadOnly,
  listFolder,
  lstatOf,
  makeFolder,
  openToWrite,
  removeFile,
  statOf,
  writeInPlace,
} from '../workspace/files.js';
import { STATE_DIR } from '../workspace/layout.js';
import { clearForeignState, treatStateAsReadOnly } from '../workspace/own-folders.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

const MAX_NAMED = 5;
const NO_ACCESS = ['EACCES', 'EPERM', 'EROFS'];
const MEANWHILE = 'Agents are still briefed and judged, but claims, records and history may be missed.';

/** Makes `state/` ready for a hook call or, if it cannot be, read-only for that call. Returns any warning. */
export function prepareState(workspace: Workspace): string | undefined {
  try {
    const removed = clearForeignState(workspace.state);
    fs.accessSync(stateFile(workspace), fs.constants.R_OK | fs.constants.W_OK | fs.constants.X_OK);
    if (removed.length === 0) return undefined;
    const names = inlineList(removed, MAX_NAMED, named);
    return `${STATE_DIR}/ held files that were not made on this machine, so they were removed (${names}). See: session-guard doctor`;
  } catch (error) {
    treatStateAsReadOnly(workspace.state);
    const { message, facts } = asGuardError(error);
    if (facts.link) return `${message} ${MEANWHILE}`;
    if (!NO_ACCESS.includes(errnoOf(error) ?? '')) return `${message}. ${MEANWHILE}`;
    return `${named(workspace.state)} cannot be written: the workspace is read-only here, or that folder is another user's. ${MEANWHILE}`;
  }
}

/**
 * Keeps a fault from being reported on every call. Warnings that differ only in digits or quoted names count as one.
 * Each leaves an empty file, for which even a full disk has room. If `state/` is not writable, that goes to the
 * temporary folder. It is created exclusively, so that no link is followed.
 */
export function isFirstWarning(workspace: Workspace, conversation: string, notice: string): boolean {
  const key = quickHash(conversation + notice.replace(/'[^']*'|\d+/g, ''));
  try {
    if (isStateReadOnly(workspace.state)) {
      const { TMPDIR, TEMP } = callerEnv();
      const name = `session-guard-warned-${quickHash(`${process.getuid?.()} ${workspace.root} ${key}`)}`;
      fs.writeFileSync(path.join(TMPDIR || TEMP || '/tmp', name), '', { flag: 'wx' });
    } else {
      makeFolder(stateFile(workspace, 'warned'));
      fs.closeSync(openToWrite(path.join(workspace.state, 'warned', key), 'wx'));
    }
    return true;
  } catch (error) {
    return errnoOf(error) !== 'EEXIST';
  }
}

const DAY_MS = 86_400_000;
const KEEP_FOR_MS = 30 * DAY_MS;
const EXPIRING_FOLDERS = [
  'redirects',
  'writes',
  'tickets',
  'warned',
  'presence',
  'shown',
  'reads',
  'commits',
  'told',
  'messages',
  'variables',
  'launches',
  'activity',
];

/** Hooks leave small files under `state/`. At most once a day, this removes those that have not changed for a month. */
export function removeExpiredState(workspace: Workspace): void {
  const stamp = stateFile(workspace, 'tidied');
  if (Date.now() - (statOf(stamp)?.mtimeMs ?? 0) < DAY_MS) return;
  writeInPlace(stamp, '');
  for (const folder of EXPIRING_FOLDERS) {
    for (const { name } of listFolder(path.join(workspace.state, folder))) {
      const file = path.join(workspace.state, folder, name);
      const stats = lstatOf(file);
      if (stats?.isFile() && Date.now() - stats.mtimeMs >= KEEP_FOR_MS) removeFile(file);
    }
  }
}
