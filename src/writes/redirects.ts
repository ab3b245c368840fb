import { exists, lstatOf, readBytes } from '../workspace/files.js';
import { numbered } from '../workspace/layout.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import {
  createHold,
  type Redirect,
  readForward,
  redirectTo,
  removeForward,
  staysInside,
  writeForward,
  writeHold,
} from './redirect-store.js';

const WRITE_WITHIN_MS = 2000;

function stampOf(file: string): string | undefined {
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
  return targets.find((to) => to !== undefined && exists(to) && staysInside(workspace, to));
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
    created = createHold(workspace, { ...candidate, ...call });
    return created;
  });
  const redirect = { ...chosen, ...call };
  if (!created) writeHold(workspace, redirect);
  if (ownRedirect(workspace, request.agent, request.from)?.to !== redirect.to) {
    writeForward(workspace, request.from, redirect.to, request.agent);
  }
  return redirect;
}

/** The agent has written its target, through the redirect or directly. */
export function settleRedirect(workspace: Workspace, redirect: Redirect): void {
  const { agent, from, to, rule, pending, settledAt } = redirect;
  writeHold(workspace, {
    agent,
    from,
    to,
    rule,
    stamp: stampOf(to),
    settledAt: pending ? Date.now() : settledAt,
  });
  leaveForwarding(workspace, from, to);
}

/** Makes later reads of `from` lead to `to`. */
export function leaveForwarding(workspace: Workspace, from: string, to: string): void {
  if (readForward(workspace, from) !== to) writeForward(workspace, from, to);
}

/**
 * The path is being written in place after all, so a file there must not be taken for a redirect that the host
 * ignored.
 */
export function forgetRedirect(workspace: Workspace, agent: string, from: string): void {
  removeForward(workspace, from, agent);
}
