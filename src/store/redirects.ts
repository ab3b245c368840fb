import path from 'node:path';
import { numbered } from '../core/layout.js';
import { createNote, exists, lstatOf, readBytes, readNote, removeFile, writeNote } from './files.js';
import { quickHash } from './paths.js';
import { stateFile, type Workspace } from './workspace.js';

/** One agent's hold on the file that its writes to `from` go to. Paths are absolute. */
export interface Redirect {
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

const PROMPT_WRITE_MS = 2000;

const noteFile = (workspace: Workspace, ...key: string[]): string =>
  path.join(workspace.state, 'redirects', quickHash(key.join('\0')));

// Lower-cased, so that two targets that differ only in case never meet on a file system that folds it.
const targetNote = (workspace: Workspace, to: string): string => noteFile(workspace, 'to', to.toLowerCase());

function stampOf(file: string): string | undefined {
  const stats = lstatOf(file);
  return stats && `${stats.size}:${stats.mtimeMs}`;
}

export function redirectTo(workspace: Workspace, to: string): Redirect | undefined {
  const redirect = readNote<Redirect>(targetNote(workspace, to));
  return redirect?.to === to ? redirect : undefined;
}

export function ownRedirect(workspace: Workspace, agent: string, from: string): Redirect | undefined {
  const to = readNote<{ to: string }>(noteFile(workspace, 'from', from, agent))?.to;
  const redirect = to === undefined ? undefined : redirectTo(workspace, to);
  return redirect?.agent === agent && redirect.from === from ? redirect : undefined;
}

/** Where the file that was meant for `from` is: this agent's own, else the latest of anyone's. */
export function followRedirect(workspace: Workspace, agent: string, from: string): string | undefined {
  const notes = [noteFile(workspace, 'from', from, agent), noteFile(workspace, 'from', from)];
  return notes.map((note) => readNote<{ to: string }>(note)?.to).find((to) => to !== undefined && exists(to));
}

/** Whether the agent may write its target again: nobody else has put anything there since. */
function isStillOwn({ to, stamp, expected, writtenBy = 0, pending }: Redirect): boolean {
  const current = stampOf(to);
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
 * a free name is held by creating its note exclusively, so overlapping calls never get the same one.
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

/** Where a write would go, without holding the name. */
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
  const writtenBy = anonymous ? 0 : Date.now() + PROMPT_WRITE_MS;
  const call = { pending: true, expected: contentHash(content), writtenBy };
  let created = false;
  const chosen = chooseTarget(workspace, request, (candidate) => {
    created = createNote(targetNote(workspace, candidate.to), { ...candidate, ...call });
    return created;
  });
  const redirect = { ...chosen, ...call };
  if (!created) writeNote(targetNote(workspace, redirect.to), redirect);
  if (ownRedirect(workspace, request.agent, request.from)?.to !== redirect.to) {
    writeNote(noteFile(workspace, 'from', request.from, request.agent), { to: redirect.to });
  }
  return redirect;
}

/** The agent has written its target, through the redirect or directly. */
export function settleRedirect(workspace: Workspace, { agent, from, to, rule }: Redirect): void {
  writeNote(targetNote(workspace, to), { agent, from, to, rule, stamp: stampOf(to) });
  leaveForwarding(workspace, from, to);
}

/** Makes later reads of `from` lead to `to`. */
export function leaveForwarding(workspace: Workspace, from: string, to: string): void {
  const note = noteFile(workspace, 'from', from);
  if (readNote(note)?.to !== to) writeNote(note, { to });
}

/** The path is being written in place after all, so what appears there is not a dropped redirect. */
export function forgetRedirect(workspace: Workspace, agent: string, from: string): void {
  removeFile(noteFile(workspace, 'from', from, agent));
}
