// What is stored under `state/redirects/`: a hold reserves a redirect's target for one agent, and a forward leads from
// the path that was asked for to that target. On disk paths are relative to the workspace; callers see absolute ones.
import path from 'node:path';
import { createNote, readNote, removeFile, writeNote } from '../workspace/files.js';
import { physicalPath, quickHash, within } from '../workspace/paths.js';
import { storedPath } from '../workspace/stored-path.js';
import type { Workspace } from '../workspace/workspace.js';

/** One agent's hold: its reservation of the file that its writes to `from` go to. Paths are absolute. */
export interface Redirect {
  /** An agent's id, or the path of a worktree whose files are being delivered. */
  agent: string;
  from: string;
  to: string;
  rule: string;
  /** Rewritten before a call, and not yet seen after it. */
  pending?: boolean;
  /** A hash of what the pending call writes, if that is known. */
  expected?: string;
  /** When a pending call whose contents are not known must have finished writing. */
  writtenBy?: number;
  /** The file as the agent last left it. */
  stamp?: string;
  /** When it ceased to be pending. */
  settledAt?: number;
}

function fileFor(workspace: Workspace, ...key: string[]): string {
  return path.join(workspace.state, 'redirects', quickHash(key.join('\0')));
}

function portable(workspace: Workspace, pathOrId: string): string {
  return path.isAbsolute(pathOrId) ? `./${storedPath(workspace, pathOrId)}` : pathOrId;
}

// Lower-cased, so that two targets that differ only in case never meet on a file system that folds it.
const holdFile = (workspace: Workspace, to: string): string =>
  fileFor(workspace, 'to', portable(workspace, to).toLowerCase());

const forwardFile = (workspace: Workspace, from: string, agent: string | undefined): string =>
  fileFor(
    workspace,
    'from',
    portable(workspace, from),
    ...(agent === undefined ? [] : [portable(workspace, agent)]),
  );

/** The hold on the file `to`, if an agent has one. */
export function redirectTo(workspace: Workspace, to: string): Redirect | undefined {
  const hold = readNote<Redirect>(holdFile(workspace, to));
  if (!hold || ![hold.agent, hold.from, hold.to].every((field) => typeof field === 'string'))
    return undefined;
  const absolute = (stored: string): string => path.resolve(workspace.root, stored);
  if (absolute(hold.to) !== to) return undefined;
  const agent = hold.agent.startsWith('./') ? absolute(hold.agent) : hold.agent;
  return { ...hold, agent, from: absolute(hold.from), to };
}

function stored(workspace: Workspace, redirect: Redirect): Redirect {
  const spell = (file: string): string => portable(workspace, file);
  return { ...redirect, agent: spell(redirect.agent), from: spell(redirect.from), to: spell(redirect.to) };
}

export function writeHold(workspace: Workspace, redirect: Redirect): void {
  writeNote(holdFile(workspace, redirect.to), stored(workspace, redirect));
}

/** Of racing callers, exactly one gets true. */
export function createHold(workspace: Workspace, redirect: Redirect): boolean {
  return createNote(holdFile(workspace, redirect.to), stored(workspace, redirect));
}

/** Where writes to `from` went: those of `agent` or, without one, the latest of anyone's. */
export function readForward(workspace: Workspace, from: string, agent?: string): string | undefined {
  const to = readNote<{ to: unknown }>(forwardFile(workspace, from, agent))?.to;
  return typeof to === 'string' ? path.resolve(workspace.root, to) : undefined;
}

/** A forward's file name can be worked out by anyone, so one that came with a clone must not lead a reader outside. */
export function staysInside({ root, checkout }: Workspace, file: string): boolean {
  const real = physicalPath(file);
  return [root, checkout].some((folder) => within(folder, real) !== undefined);
}

export function writeForward(workspace: Workspace, from: string, to: string, agent?: string): void {
  writeNote(forwardFile(workspace, from, agent), { to: portable(workspace, to) });
}

export function removeForward(workspace: Workspace, from: string, agent: string): void {
  removeFile(forwardFile(workspace, from, agent));
}
