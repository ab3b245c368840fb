import path from 'node:path';
import type { ShellCommand } from '../agents/identity.js';
import { dropTickets } from '../agents/tickets.js';
import { setLastWrite } from '../claims/store.js';
import type { FileChange, ToolCall, Verdict } from '../hosts/hook-event.js';
import { isFromFailedAttempt } from '../lib/caller.js';
import { named } from '../lib/text.js';
import type { NewEvent } from '../sessions/event-types.js';
import { recordEvents } from '../sessions/events.js';
import type { Session } from '../sessions/session.js';
import { pruneEmptyFolders } from '../sessions/store.js';
import { exists, lstatOf, makeFolder, rename } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { keepIgnored } from '../writes/ignored-files.js';
import { effectsOf } from '../writes/judge-shell.js';
import { ownRedirect, redirectTo, reserveRedirect, settleRedirect } from '../writes/redirects.js';
import { deliverFile } from '../writes/worktree-copies.js';
import { locate, type Target } from '../writes/write-facts.js';
import { type Call, combine } from './call.js';
import { endedSession, keepLateWrites, writtenSince } from './late-writes.js';
import { warnOfRecentWrites } from './recent-writes.js';
import { handleStraySessions } from './stray-sessions.js';

/** A copy of a large tree is logged in part: the log is for reading, and the hook must stay quick. */
const MAX_LOGGED = 200;

/** Adds what a tool call did to the session's event log. That is done afterwards, because a client may ignore a redirect. */
export async function logToolCall(call: Call<'after-tool'>): Promise<Verdict> {
  const { call: tool, failed } = call.event;
  if (tool.kind === 'files') return failed ? {} : afterFiles(call, tool.changes);
  return tool.kind === 'shell' ? afterShell(call, tool) : {};
}

async function afterShell(call: Call<'after-tool'>, tool: ToolCall & { kind: 'shell' }): Promise<Verdict> {
  const { guard, agent, known, event } = call;
  const { began, cwd = event.cwd } = startOf(known?.command);
  const effects = await effectsOf(call, tool.command, cwd, tool.dialect);
  if (effects.invocations.length > 0) dropTickets(guard.workspace, agent.id);
  if (began === undefined) return {};
  // The line says what the command might do. The disk says which of that it did.
  const happened = effects.changes.filter(({ action, path: file }) => {
    const changed = lstatOf(file)?.ctimeMs;
    return action === 'remove' ? changed === undefined && !event.failed : (changed ?? 0) >= began;
  });
  const ended = endedSession(call, known?.session);
  const late = ended && (await keepLateWrites(call, ended, writtenSince(call, ended, began)));
  const rest = happened.filter((change) => !ended || placeInSessions(call, change).id !== ended.id);
  const ran = { ...tool, began, byGit: effects.gitBringsFiles };
  return combine(late, logChanges(call, rest), await handleStraySessions(call, ran));
}

/**
 * When the period to check began. If commands overlapped, the first to end has already checked the time up to its end.
 */
function startOf(command: ShellCommand | undefined): { began?: number; cwd?: string } {
  if (command?.ended === undefined || isFromFailedAttempt(command.ended)) return command ?? {};
  return { began: command.ended };
}

async function afterFiles(call: Call, changes: FileChange[]): Promise<Verdict> {
  const timely: FileChange[] = [];
  const late = new Map<string, { session: Session; names: string[] }>();
  for (const change of changes) {
    const { id, inner, file } = placeInSessions(call, change);
    // A write whose redirect the client ignored was meant for the active session, and is moved there.
    const dropped = id && call.active && ownRedirect(call.guard.workspace, call.agent.id, file)?.pending;
    const session = dropped || change.action === 'remove' ? undefined : endedSession(call, id);
    if (session) late.set(session.id, { session, names: [...(late.get(session.id)?.names ?? []), inner] });
    else timely.push(change);
  }
  const verdicts = [logChanges(call, timely)];
  for (const { session, names } of late.values()) verdicts.push(await keepLateWrites(call, session, names));
  return combine(...verdicts);
}

function placeInSessions(call: Call, change: FileChange): { id?: string; inner: string; file: string } {
  const { file, relative = '' } = locate(call.guard.workspace, change.path, call.event.cwd);
  const [top, id, ...rest] = relative.split('/');
  return { id: top === SESSIONS_DIR ? id : undefined, inner: rest.join('/'), file };
}

function logChanges(call: Call, changes: FileChange[]): Verdict {
  const { guard, agent, active, event } = call;
  if (!active) return {};
  const events: NewEvent[] = [];
  const verdicts: Verdict[] = [];
  const seen = new Set<string>();
  const moved = new Map<string, string>();
  for (const { action, path: given } of changes.slice(0, MAX_LOGGED)) {
    const target = locate(guard.workspace, given, event.cwd, action === 'remove');
    if (!target.relative || action === 'mkdir' || seen.has(target.file)) continue;
    seen.add(target.file);
    if (event.contextOnlyAfter) verdicts.push(warnOfRecentWrites(call, [target]));
    if (action === 'remove') events.push({ type: 'removed', agent: agent.id, path: target.relative });
    else {
      const to = applyIgnoredRedirect(call, target.file);
      if (to) moved.set(given, to);
      verdicts.push(logWrite(call, target, to, events));
    }
  }
  recordEvents(guard, active, ...events);
  return combine(moved.size > 0 ? { moved } : {}, ...verdicts);
}

function logWrite(call: Call, written: Target, moved: string | undefined, events: NewEvent[]): Verdict {
  const { guard, agent } = call;
  const { workspace } = guard;
  const file = moved ?? written.file;
  const held = redirectTo(workspace, file);
  const redirect = held?.agent === agent.id ? held : undefined;
  if (redirect) settleRedirect(workspace, redirect);
  setLastWrite(workspace, file, { agent: agent.id, at: guard.now().toISOString() });

  const landed = deliverFile(call, file) ?? file;
  const relativeOf = (absolute: string): string | undefined =>
    absolute === written.file ? written.relative : locate(workspace, absolute, workspace.root).relative;
  const isNew = redirect && (redirect.pending || isFromFailedAttempt(redirect.settledAt));
  const from = isNew ? relativeOf(redirect.from) : undefined;
  const write = { agent: agent.id, path: relativeOf(landed) };
  if (from && redirect?.rule !== 'worktree')
    events.push({ type: 'redirected', ...write, from, reason: redirect?.rule });
  events.push({ type: 'wrote', ...write });
  if (path.basename(landed) !== path.basename(file)) {
    return {
      context: `session-guard: the session has a ${named(path.basename(file))} there already, so yours is kept as ${named(landed)}.`,
    };
  }
  if (!from || !(moved || call.event.contextOnlyAfter)) return {};
  return {
    context: `session-guard: what you wrote to ${named(from)} is now at ${named(file)}, in the active session. Use that path from now on.`,
  };
}

/** If the client ignored the rewrite and wrote the original path, moves the file to where it should have gone. */
function applyIgnoredRedirect(call: Call, file: string): string | undefined {
  const { workspace } = call.guard;
  const dropped = ownRedirect(workspace, call.agent.id, file);
  if (!dropped?.pending || !exists(file)) return undefined;
  const { to } = reserveRedirect(workspace, dropped);
  keepIgnored(call, file, to);
  makeFolder(path.dirname(to));
  // Replacing the target is safe: the redirect reserved it for this agent, so it can only hold that agent's earlier
  // version.
  rename(file, to);
  pruneEmptyFolders(path.dirname(file), workspace.checkout);
  return to;
}
