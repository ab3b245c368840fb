import fs from 'node:fs';
import path from 'node:path';
import { asGuardError, errnoOf } from '../lib/errors.js';
import { named } from '../lib/text.js';
import { createNote } from '../workspace/files.js';
import { STATE_DIR } from '../workspace/layout.js';
import { clearForeignState } from '../workspace/own-folders.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

const MOST_NAMED = 5;
const NO_ACCESS = ['EACCES', 'EPERM', 'EROFS'];
const MEANWHILE = 'Agents are still briefed and judged, but claims, records and history may be missed.';

export interface StateAccess {
  /** Whether this call can keep notes under `state/`. */
  writable: boolean;
  warning?: string;
}

/** Makes `state/` ready for a hook call, or says why it cannot be. */
export function prepareState(workspace: Workspace): StateAccess {
  try {
    const removed = clearForeignState(workspace.state);
    fs.accessSync(stateFile(workspace), fs.constants.R_OK | fs.constants.W_OK | fs.constants.X_OK);
    if (removed.length === 0) return { writable: true };
    const names = removed.slice(0, MOST_NAMED).map(named).join(', ') + (removed[MOST_NAMED] ? ', ...' : '');
    const warning = `${STATE_DIR}/ held files that were not made on this machine, so they were removed (${names}). See: session-guard doctor`;
    return { writable: true, warning };
  } catch (error) {
    const { code, message, facts } = asGuardError(error);
    if (facts.link) return { writable: false, warning: `${message} ${MEANWHILE}` };
    if (code === 'io' && NO_ACCESS.includes(errnoOf(error) ?? '')) {
      const cause = `${named(workspace.state)} cannot be written: the workspace is read-only here, or that folder is another user's.`;
      return { writable: false, warning: `${cause} ${MEANWHILE}` };
    }
    return { writable: false, warning: `${message}. ${MEANWHILE}` };
  }
}

/**
 * Keeps a fault from being reported on every call. Warnings that differ only in digits or quoted names count as one.
 * If `state/` is not writable, the note goes to the temporary folder, created exclusively so that no link is
 * followed.
 */
export function isFirstWarning(
  workspace: Workspace,
  { writable, temporary }: { writable: boolean; temporary: string },
  conversation: string,
  notice: string,
): boolean {
  const key = quickHash(conversation + notice.replace(/'[^']*'|\d+/g, ''));
  try {
    if (writable) return createNote(stateFile(workspace, 'warned', key), {});
    const name = `session-guard-warned-${quickHash(`${process.getuid?.()} ${workspace.root} ${key}`)}`;
    fs.writeFileSync(path.join(temporary, name), '', { flag: 'wx' });
    return true;
  } catch (error) {
    return errnoOf(error) !== 'EEXIST';
  }
}
