import path from 'node:path';
import { agentThatRanHook, noteHiddenMarkers } from '../agents/actor.js';
import { APPROVAL_VARIABLE, offerApproval } from '../agents/approvals.js';
import { leaveCallerNote, leaveExclusiveCallerNote } from '../agents/caller-notes.js';
import { isIdentified } from '../agents/identity.js';
import { closeCall } from '../agents/presence.js';
import type { FileChange, HookEvent, ToolCall, Verdict } from '../hosts/hook-event.js';
import { named } from '../lib/text.js';
import { judgeProtection } from '../protect/judge.js';
import { liveAgents } from '../sessions/active.js';
import { approvalFor, STOP_VERBS } from '../sessions/consent.js';
import { describeEnding } from '../sessions/consent-question.js';
import { recordEvents } from '../sessions/events.js';
import { messageForRecord } from '../sessions/refusal-record.js';
import { errorText } from '../sessions/refusals.js';
import { exists, makeFolder } from '../workspace/files.js';
import { isClientWorktree } from '../workspace/git/client-worktrees.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { judgeInvocations } from '../writes/judge-invocations.js';
import { effectsOf, judgeShellChanges } from '../writes/judge-shell.js';
import { type Judgement, judgeWrite } from '../writes/judge-write.js';
import { followRedirect, forgetRedirect, reserveRedirect } from '../writes/redirects.js';
import { locate } from '../writes/write-facts.js';
import { withVariables } from './command-variables.js';
import { briefingFor } from './conversation.js';
import { warnOfRecentWrites } from './recent-writes.js';
import { combine } from './verdicts.js';

export async function beforeTool(
  callContext: CallContext,
  event: Extract<HookEvent, { kind: 'before-tool' }>,
): Promise<Verdict> {
  const { call } = event;
  switch (call.kind) {
    case 'files':
      return beforeFiles(callContext, call.changes, event);
    case 'read':
      return beforeRead(callContext, call.path, event);
    case 'shell':
      return beforeShell(callContext, call, event);
    case 'spawn':
      return callContext.active ? { context: briefingFor(callContext) } : {};
  }
}

function refusal(
  { guard, active, agent }: CallContext,
  rule: string,
  message: string,
  file?: string,
): Verdict {
  // No after-tool event will follow.
  closeCall(guard.workspace, agent.id);
  if (active)
    recordEvents(guard, active, {
      type: 'refused',
      agent: agent.id,
      path: file,
      reason: rule,
      message: messageForRecord(guard.workspace, message),
    });
  return { refuse: message };
}

/** For a call that would fail to find a redirected file. It breaks no rule, so no refusal is recorded. */
function pointTo(file: string): Verdict {
  return { refuse: `session-guard: that file is at ${named(file)}. Call the tool again with that path.` };
}

/** One refused change stops the whole call, since a host cannot run half of one. */
function firstRefusal(callContext: CallContext, judgements: Judgement[]): Verdict | undefined {
  const judged = judgements.find((judgement) => judgement.refusal);
  return (
    judged &&
    refusal(
      callContext,
      judged.rule,
      `session-guard ${judged.refusal?.message}`,
      judged.relative ?? judged.file,
    )
  );
}

async function beforeFiles(
  callContext: CallContext,
  changes: FileChange[],
  event: HookEvent,
): Promise<Verdict> {
  const { workspace } = callContext.guard;
  const judgements = changes.map((change) =>
    redirectIntoWorktree(callContext, judgeWrite(callContext, change, event.cwd)),
  );
  const refused = firstRefusal(callContext, judgements);
  if (refused) return refused;
  const moved = judgements.find(({ forwarded }) => forwarded)?.forwarded;
  if (moved && event.ignoresRewrite) return pointTo(moved);
  const unredirected = judgements.filter(({ wanted }) => wanted === undefined).map(({ change }) => change);
  const stop = await judgeProtection(callContext, { changes: unredirected, cwd: event.cwd }, false);
  if (stop) return refusal(callContext, stop.rule, stop.message, stop.path);

  const paths = new Map<string, string>();
  const verdicts: Verdict[] = [];
  for (const { change, file, relative, rule, reason, wanted, forwarded } of judgements) {
    const content = change.action === 'write' ? change.content : undefined;
    const request =
      wanted === undefined ? undefined : { agent: callContext.agent.id, from: file, to: wanted, rule };
    const to = request ? reserveRedirect(workspace, request, { content }).to : forwarded;
    if (to === undefined) forgetRedirect(workspace, callContext.agent.id, file);
    else {
      paths.set(change.path, to);
      if (event.needsParentFolder && change.action === 'write') makeFolder(path.dirname(to));
      verdicts.push({
        context: `session-guard: ${named(relative ?? file)} is redirected to ${named(to)}. ${reason} Use that path from now on.`,
      });
    }
  }
  const inPlace = judgements.filter(({ change }) => !paths.has(change.path));
  const warnings = event.contextOnlyAfter ? undefined : warnOfRecentWrites(callContext, inPlace);
  return combine(paths.size > 0 ? { paths } : {}, ...verdicts, warnings);
}

/**
 * A client that made this worktree refuses file writes outside it, so use the worktree's copy of the session folder.
 */
function redirectIntoWorktree(
  { guard, active, writableSessionDir }: CallContext,
  judged: Judgement,
): Judgement {
  const inner = active && within(active.path, judged.file);
  const creating =
    judged.change.action === 'write' && judged.rule === 'active-session' && !exists(judged.file);
  if (
    !inner ||
    !writableSessionDir ||
    !creating ||
    writableSessionDir === active.path ||
    !isClientWorktree(guard.workspace.checkout)
  )
    return judged;
  return {
    ...judged,
    rule: 'worktree',
    reason: 'It reaches the session from there.',
    wanted: path.join(writableSessionDir, inner),
  };
}

function beforeRead(
  { guard, agent, active, writableSessionDir }: CallContext,
  given: string,
  { cwd, ignoresRewrite }: HookEvent,
): Verdict {
  const { file } = locate(guard.workspace, given, cwd);
  if (exists(file)) return {};
  const inWritableDir = writableSessionDir && within(writableSessionDir, file);
  const inSession =
    active && inWritableDir ? [path.join(active.path, inWritableDir)].find(exists) : undefined;
  const to = followRedirect(guard.workspace, agent.id, file) ?? inSession;
  if (to === undefined) return {};
  if (ignoresRewrite) return pointTo(to);
  return {
    paths: new Map([[given, to]]),
    context: `session-guard: that file is at ${named(to)}. Use that path to edit it.`,
  };
}

async function beforeShell(
  callContext: CallContext,
  call: Extract<ToolCall, { kind: 'shell' }>,
  event: HookEvent,
): Promise<Verdict> {
  const { guard, agent } = callContext;
  const effects = await effectsOf(callContext, call.command, event.cwd, call.dialect);
  // An agent that sends this payload itself would read the dialog's secret in the answer.
  const canAsk = (): boolean =>
    Boolean(event.attended) && isIdentified(agent) && !agentThatRanHook(guard.workspace);
  const own = judgeInvocations(callContext, effects.invocations, canAsk);
  if (own.refusal) return refusal(callContext, own.refusal.rule, errorText(own.refusal.error));
  const judgements = judgeShellChanges(callContext, effects, event.cwd);
  const refused = firstRefusal(callContext, judgements);
  if (refused) return refused;
  const intent = { ...effects, cwd: event.cwd, dialect: call.dialect };
  const stop = await judgeProtection(callContext, intent, Boolean(event.attended));
  if (stop && !stop.question) return refusal(callContext, stop.rule, stop.message, stop.path);

  if (effects.hidesMarkers) noteHiddenMarkers(guard.workspace, agent);
  for (const { file } of judgements) forgetRedirect(guard.workspace, agent.id, file);
  for (const { verb, operands } of own.commands) {
    // A subagent could otherwise leave a caller note in its parent's name.
    if (Object.hasOwn(STOP_VERBS, verb) && agentThatRanHook(guard.workspace)?.parent === agent.id) continue;
    const note = { agent, verb, operands, at: Date.now() };
    const rival = verb === 'claim' ? leaveExclusiveCallerNote(guard.workspace, note) : undefined;
    if (rival)
      return refusal(
        callContext,
        'claimed',
        `session-guard: ${rival.id} is claiming the same paths right now.`,
      );
    if (verb !== 'claim') leaveCallerNote(guard.workspace, note);
  }
  const warnings = event.contextOnlyAfter ? undefined : warnOfRecentWrites(callContext, judgements);
  if (!own.approvable)
    return combine(warnings, stop?.question ? { ask: { reason: stop.question }, context: stop.message } : {});

  const { action, session } = own.approvable;
  const facts = describeEnding(session, liveAgents(guard, session), guard.now());
  const secret = offerApproval(guard.workspace, agent.id, approvalFor(own.approvable));
  const ending = `session-guard: the agent asks to ${STOP_VERBS[action]} a session that it did not start.\n${facts}`;
  // One answer covers the whole line, so the dialog must show all that it would do.
  const reason = stop ? `${ending}\n${stop.question}` : ending;
  return { ask: { reason, command: withVariables(call, { [APPROVAL_VARIABLE]: secret }) } };
}
