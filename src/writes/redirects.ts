// Redirected writes. Under `state/redirects/`, a hold reserves a redirect's target for one agent, and a forward leads from
// the path that was asked for to that target. On disk paths are relative to the workspace; callers see absolute ones.
import path from 'node:path';
import {
  createNote,
  exists,
  lstatOf,
  readBytes,
  readNote,
  removeFile,
  writeNote,
} from '../workspace/files.js';
import { numbered } from '../workspace/layout.js';
import { physicalPath, quickHash, within } from '../workspace/paths.js';
import { stateFile, storedPath, type Workspace } from '../workspace/workspace.js';

const WRITE_WITHIN_MS = 2000;

/** One agent's hold: its reservation of the file that its writes to `from` go to. Paths are absolute. */
interface Redirect {
  /** An agent's id, or the path of a worktree whose files are being delivered. */
  agent: string;
  from: string;
  to: string;
  rule: string;
  /** Rewritten before a call, and not yet seen after it. */
  pending?: boolean;
  /** A hash of what the pending call writes, if that is known. */
  expected?: string;
  /** For a pending call whose contents are unknown: the latest time at which it could have written the file. */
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

/** Where writes to `from` went: those of `agent` or, without one, the latest of anyone's. */
function readForward(workspace: Workspace, from: string, agent?: string): string | undefined {
  const to = readNote<{ to: unknown }>(forwardFile(workspace, from, agent))?.to;
  return typeof to === 'string' ? path.resolve(workspace.root, to) : undefined;
}

function writeForward(workspace: Workspace, from: string, to: string, agent?: string): void {
  writeNote(forwardFile(workspace, from, agent), { to: portable(workspace, to) });
}

function sizeAndTime(file: string): string | undefined {
  const stats = lstatOf(file);
  return stats && `${stats.size}:${stats.mtimeMs}`;
}

export function ownRedirect(workspace: Workspace, agent: string, from: string): Redirect | undefined {
  const to = readForward(workspace, from, agent);
  const redirect = to === undefined ? undefined : redirectTo(workspace, to);
  return redirect?.agent === agent && redirect.from === from ? redirect : undefined;
}

/** Where the file that was meant for `from` is: this agent's own, else the latest of anyone's. */
export function followRedirect(workspace: Workspace, agent: string, from: string): string | undefined {
  const targets = [readForward(workspace, from, agent), readForward(workspace, from)];
  // Anyone can work out a forward's file name, so one that came with a clone must not lead a reader outside.
  const staysInside = (to: string): boolean =>
    [workspace.root, workspace.checkout].some((folder) => within(folder, physicalPath(to)) !== undefined);
  return targets.find((to) => to !== undefined && exists(to) && staysInside(to));
}

/** Whether the agent may write its target again: nobody else has put anything there since. */
function isStillOwn({ to, stamp, expected, writtenBy = 0, pending }: Redirect): boolean {
  const current = sizeAndTime(to);
  if (current === undefined || current === stamp) return true;
  if (!pending) return false;
  // Nothing reported the last write, so only its contents or its time can tell whose it is.
  if (expected === undefined) return (lstatOf(to)?.mtimeMs ?? 0) <= writtenBy;
  return expected === contentHash(readBytes(to)?.toString());
}

function contentHash(content: string | undefined): string | undefined {
  return content === undefined ? undefined : `${content.length}:${quickHash(content.slice(0, 65_536))}`;
}

type Request = Pick<Redirect, 'agent' | 'from' | 'to' | 'rule'>;

/**
 * The first of `to`, `to-2`, … that is free, or that this agent wrote through this same path. With `take`,
 * a free name is held by creating its hold exclusively, so overlapping calls never get the same one.
 */
function chooseTarget(
  workspace: Workspace,
  request: Request,
  take: (candidate: Redirect) => boolean,
): Redirect {
  for (let attempt = 1; ; attempt++) {
    const to = numbered(request.to, attempt);
    const held = redirectTo(workspace, to);
    if (held?.agent === request.agent && held.from === request.from && isStillOwn(held)) return held;
    if (!held && !exists(to) && take({ ...request, to })) return { ...request, to };
  }
}

/** Where a write would go, without reserving the name. */
export function previewRedirect(workspace: Workspace, request: Request): string {
  return chooseTarget(workspace, request, () => true).to;
}

/** `anonymous` is for callers that cannot be told apart, so that none of them ever replaces a file. */
export function reserveRedirect(
  workspace: Workspace,
  request: Request,
  { content, anonymous }: { content?: string; anonymous?: boolean } = {},
): Redirect {
  stateFile(workspace);
  const writtenBy = anonymous ? 0 : Date.now() + WRITE_WITHIN_MS;
  const call = { pending: true, expected: contentHash(content), writtenBy };
  let created = false;
  const chosen = chooseTarget(workspace, request, (candidate) => {
    // Of racing callers, exactly one creates the note.
    created = createNote(holdFile(workspace, candidate.to), stored(workspace, { ...candidate, ...call }));
    return created;
  });
  const redirect = { ...chosen, ...call };
  if (!created) writeNote(holdFile(workspace, redirect.to), stored(workspace, redirect));
  if (ownRedirect(workspace, request.agent, request.from)?.to !== redirect.to) {
    writeForward(workspace, request.from, redirect.to, request.agent);
  }
  return redirect;
}

/** The agent has written its target, through the redirect or directly. */
export function settleRedirect(workspace: Workspace, redirect: Redirect): void {
  const { agent, from, to, rule, pending, settledAt } = redirect;
  const settled = {
    agent,
    from,
    to,
    rule,
    stamp: sizeAndTime(to),
    settledAt: pending ? Date.now() : settledAt,
  };
  writeNote(holdFile(workspace, to), stored(workspace, settled));
  leaveForwarding(workspace, from, to);
}

/** Makes later reads of `from` lead to `to`. */
export function leaveForwarding(workspace: Workspace, from: string, to: string): void {
  if (readForward(workspace, from) !== to) writeForward(workspace, from, to);
}

/**
 * The path is being written in place after all, so a file there must not be taken for a redirect that the client
 * ignored.
 */
export function forgetRedirect(workspace: Workspace, agent: string, from: string): void {
  removeFile(forwardFile(workspace, from, agent));
}
