import path from 'node:path';
import { dropCallerNotes } from '../agents/caller-notes.js';
import { closeCall } from '../agents/presence.js';
import { noteWrite } from '../claims/store.js';
import type { FileChange, HookEvent, Verdict } from '../hosts/hook-event.js';
import { named } from '../lib/text.js';
import type { NewEvent } from '../sessions/event-types.js';
import { recordEvents } from '../sessions/events.js';
import type { Session } from '../sessions/session.js';
import { pruneEmptyFolders } from '../sessions/store.js';
import { exists, lstatOf, makeFolder, rename } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import type { CallContext } from '../writes/call-context.js';
import { effectsOf } from '../writes/judge-shell.js';
import { redirectTo } from '../writes/redirect-notes.js';
import { ownRedirect, reserveRedirect, settleRedirect } from '../writes/redirects.js';
import { deliverFile } from '../writes/worktree-copies.js';
import { locate, type Target } from '../writes/write-facts.js';
import { endedSession, keepLateWrites, writtenSince } from './late-writes.js';
import { warnOfRecentWrites } from './recent-writes.js';
import { handleStraySessions } from './stray-sessions.js';
import { combine } from './verdicts.js';

/** A copy of a large tree is recorded in part: the record is for reading, and the hook must stay quick. */
const MOST_RECORDED = 200;

/** Records what a call did. That is done after the call, because a host may ignore a redirect. */
export async function afterTool(
  callContext: CallContext,
  event: Extract<HookEvent, { kind: 'after-tool' }>,
): Promise<Verdict> {
  const { call } = event;
  if (call.kind === 'files') return event.failed ? {} : afterFiles(callContext, call.changes, event);
  if (call.kind !== 'shell') return {};

  const { workspace } = callContext.guard;
  const { began, cwd = event.cwd } = closeCall(workspace, callContext.agent.id) ?? {};
  const effects = await effectsOf(callContext, call.command, cwd, call.dialect);
  if (effects.invocations.length > 0) dropCallerNotes(workspace, callContext.agent.id);
  if (began === undefined) return {};
  // The line says what the command might do. The disk says which of that it did.
  const happened = effects.changes.filter(({ action, path: file }) => {
    const changed = lstatOf(file)?.ctimeMs;
    return action === 'remove' ? changed === undefined && !event.failed : (changed ?? 0) >= began;
  });
  const ended = endedSession(callContext, callContext.joined);
  const late = ended && (await keepLateWrites(callContext, ended, writtenSince(callContext, ended, began)));
  const rest = happened.filter(
    (change) => !ended || placeInSessions(callContext, change, event).id !== ended.id,
  );
  const recorded = recordChanges(callContext, rest, event);
  return combine(
    late,
    recorded,
    await handleStraySessions(callContext, { ...call, began, byGit: effects.gitBringsFiles }),
  );
}

async function afterFiles(
  callContext: CallContext,
  changes: FileChange[],
  event: HookEvent,
): Promise<Verdict> {
  const timely: FileChange[] = [];
  const late = new Map<string, { session: Session; names: string[] }>();
  for (const change of changes) {
    const { id, inner, file } = placeInSessions(callContext, change, event);
    // A write whose redirect the host ignored was meant for the active session, and is moved there.
    const dropped =
      id &&
      callContext.active &&
      ownRedirect(callContext.guard.workspace, callContext.agent.id, file)?.pending;
    const session = dropped || change.action === 'remove' ? undefined : endedSession(callContext, id);
    if (session) late.set(session.id, { session, names: [...(late.get(session.id)?.names ?? []), inner] });
    else timely.push(change);
  }
  const verdicts = [recordChanges(callContext, timely, event)];
  for (const { session, names } of late.values())
    verdicts.push(await keepLateWrites(callContext, session, names));
  return combine(...verdicts);
}

function placeInSessions(
  { guard }: CallContext,
  change: FileChange,
  { cwd }: HookEvent,
): { id?: string; inner: string; file: string } {
  const { file, relative = '' } = locate(guard.workspace, change.path, cwd);
  const [top, id, ...rest] = relative.split('/');
  return { id: top === SESSIONS_DIR ? id : undefined, inner: rest.join('/'), file };
}

function recordChanges(callContext: CallContext, changes: FileChange[], event: HookEvent): Verdict {
  const { guard, agent, active } = callContext;
  if (!active) return {};
  const events: NewEvent[] = [];
  const verdicts: Verdict[] = [];
  const seen = new Set<string>();
  const moved = new Map<string, string>();
  for (const { action, path: given } of changes.slice(0, MOST_RECORDED)) {
    const target = locate(guard.workspace, given, event.cwd, action === 'remove');
    if (!target.relative || action === 'mkdir' || seen.has(target.file)) continue;
    seen.add(target.file);
    if (event.contextOnlyAfter) verdicts.push(warnOfRecentWrites(callContext, [target]));
    if (action === 'remove') events.push({ type: 'removed', agent: agent.id, path: target.relative });
    else {
      const to = applyIgnoredRedirect(callContext, target.file);
      if (to) moved.set(given, to);
      verdicts.push(recordWrite(callContext, target, to, events, Boolean(event.contextOnlyAfter)));
    }
  }
  recordEvents(guard, active, ...events);
  return combine(moved.size > 0 ? { moved } : {}, ...verdicts);
}

function recordWrite(
  callContext: CallContext,
  written: Target,
  moved: string | undefined,
  events: NewEvent[],
  repeatRedirect: boolean,
): Verdict {
  const { guard, agent } = callContext;
  const { workspace } = guard;
  const file = moved ?? written.file;
  const held = redirectTo(workspace, file);
  const redirect = held?.agent === agent.id ? held : undefined;
  if (redirect) settleRedirect(workspace, redirect);
  noteWrite(workspace, file, { agent: agent.id, at: guard.now().toISOString() });

  const landed = deliverFile(callContext, file) ?? file;
  const relativeOf = (absolute: string): string | undefined =>
    absolute === written.file ? written.relative : locate(workspace, absolute, workspace.root).relative;
  const from = redirect?.pending ? relativeOf(redirect.from) : undefined;
  if (from && redirect?.rule !== 'worktree') {
    events.push({
      type: 'redirected',
      agent: agent.id,
      from,
      path: relativeOf(landed),
      reason: redirect?.rule,
    });
  }
  events.push({ type: 'wrote', agent: agent.id, path: relativeOf(landed) });
  if (path.basename(landed) !== path.basename(file)) {
    return {
      context: `session-guard: the session has a ${named(path.basename(file))} there already, so yours is kept as ${named(landed)}.`,
    };
  }
  if (!from || !(moved || repeatRedirect)) return {};
  return {
    context: `session-guard: what you wrote to ${named(from)} is now at ${named(file)}, in the active session. Use that path from now on.`,
  };
}

/** If the host ignored the rewrite and wrote the original path, moves the file to where it should have gone. */
function applyIgnoredRedirect(
  { guard: { workspace }, agent }: CallContext,
  file: string,
): string | undefined {
  const dropped = ownRedirect(workspace, agent.id, file);
  if (!dropped?.pending || !exists(file)) return undefined;
  const { to } = reserveRedirect(workspace, dropped);
  makeFolder(path.dirname(to));
  // Whatever is there is this agent's own earlier version, or the name would not have been given.
  rename(file, to);
  pruneEmptyFolders(path.dirname(file), workspace.checkout);
  return to;
}
