import path from 'node:path';
import { readNote, readText, statOf } from '../workspace/files.js';
import type { Workspace } from '../workspace/workspace.js';

/**
 * The pointer, `state/active`, holds the active session's id, or an empty line. It only saves hooks and shells from
 * reading every session: `metadata.json` is the truth. It is written under the fence and nowhere else.
 */
export function pointerFile(workspace: Workspace): string {
  return path.join(workspace.state, 'active');
}

/** Empty when none is active; undefined when there is no usable pointer. */
export function readPointer(workspace: Workspace): string | undefined {
  const id = readText(pointerFile(workspace))?.replace(/\n$/, '');
  return id === undefined || /^\.|[\\/\0]/.test(id) ? undefined : id;
}

/** Whether no folder has come or gone under `sessions/` since the pointer was written. */
export function isPointerFresh(workspace: Workspace): boolean {
  const written = statOf(pointerFile(workspace))?.mtimeMs ?? 0;
  return written > (statOf(workspace.sessions)?.mtimeMs ?? 0);
}

/**
 * `state/unsettled` keeps the id that the pointer held when that session stopped being active without the
 * guard. The pointer must follow the disk at once, and the problem must last until a person has seen it.
 */
export function unsettledFile(workspace: Workspace): string {
  return path.join(workspace.state, 'unsettled');
}

export function readUnsettled(workspace: Workspace): string | undefined {
  return readNote<{ session?: string }>(unsettledFile(workspace))?.session;
}
