// The notes under `state/redirects/`. On disk their names and paths are relative to the workspace; version 0.1.0
// wrote absolute ones, which are read too. Callers see only absolute paths.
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
}

/** A note's file, and the name that version 0.1.0 gave it. */
type Names = [current: string, older: string];

function namesOf(workspace: Workspace, key: (spell: (file: string) => string) => string[]): Names {
  const name = (parts: string[]): string =>
    path.join(workspace.state, 'redirects', quickHash(parts.join('\0')));
  return [name(key((file) => portable(workspace, file))), name(key((file) => file))];
}

function portable(workspace: Workspace, pathOrId: string): string {
  return path.isAbsolute(pathOrId) ? `./${storedPath(workspace, pathOrId)}` : pathOrId;
}

// Lower-cased, so that two targets that differ only in case never meet on a file system that folds it.
const holdNames = (workspace: Workspace, to: string): Names =>
  namesOf(workspace, (spell) => ['to', spell(to).toLowerCase()]);

const forwardNames = (workspace: Workspace, from: string, agent: string | undefined): Names =>
  namesOf(workspace, (spell) => ['from', spell(from), ...(agent === undefined ? [] : [spell(agent)])]);

function readEither<T>([current, older]: Names): T | undefined {
  return readNote<T>(current) ?? readNote<T>(older);
}

/** The hold on the file `to`, if an agent has one. */
export function redirectTo(workspace: Workspace, to: string): Redirect | undefined {
  const note = readEither<Redirect>(holdNames(workspace, to));
  if (!note || ![note.agent, note.from, note.to].every((field) => typeof field === 'string'))
    return undefined;
  const absolute = (stored: string): string => path.resolve(workspace.root, stored);
  if (absolute(note.to) !== to) return undefined;
  const agent = note.agent.startsWith('./') ? absolute(note.agent) : note.agent;
  return { ...note, agent, from: absolute(note.from), to };
}

function stored(workspace: Workspace, redirect: Redirect): Redirect {
  const spell = (file: string): string => portable(workspace, file);
  return { ...redirect, agent: spell(redirect.agent), from: spell(redirect.from), to: spell(redirect.to) };
}

export function writeHold(workspace: Workspace, redirect: Redirect): void {
  writeNote(holdNames(workspace, redirect.to)[0], stored(workspace, redirect));
}

/** Of racing callers, exactly one gets true. */
export function createHold(workspace: Workspace, redirect: Redirect): boolean {
  return createNote(holdNames(workspace, redirect.to)[0], stored(workspace, redirect));
}

/** Where writes to `from` went: those of `agent` or, without one, the latest of anyone's. */
export function readForward(workspace: Workspace, from: string, agent?: string): string | undefined {
  const to = readEither<{ to: unknown }>(forwardNames(workspace, from, agent))?.to;
  return typeof to === 'string' ? path.resolve(workspace.root, to) : undefined;
}

/** A note's name can be worked out by anyone, so one that came with a clone must not lead a reader outside. */
export function staysInside({ root, checkout }: Workspace, file: string): boolean {
  const real = physicalPath(file);
  return [root, checkout].some((folder) => within(folder, real) !== undefined);
}

export function writeForward(workspace: Workspace, from: string, to: string, agent?: string): void {
  writeNote(forwardNames(workspace, from, agent)[0], { to: portable(workspace, to) });
}

export function removeForward(workspace: Workspace, from: string, agent: string): void {
  for (const note of forwardNames(workspace, from, agent)) removeFile(note);
}
