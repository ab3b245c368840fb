import path from 'node:path';
import { agentThatRanHook } from '../agents/actor.js';
import { isIdentified, runningCommand, type ShellCommand } from '../agents/identity.js';
import { amendAgent } from '../agents/presence.js';
import { APPROVAL_VARIABLE, leaveExclusiveTicket, leaveTicket, offerApproval } from '../agents/tickets.js';
import type { AgentIdentity, FileChange, ToolCall, Verdict } from '../hosts/hook-event.js';
import { currentCaller } from '../lib/caller.js';
import { named } from '../lib/text.js';
import { judgeProtection } from '../protect/judge.js';
import { noteRead } from '../protect/last-read.js';
import type { Stop } from '../protect/stop-once.js';
import { liveAgents } from '../sessions/active.js';
import { approvalFor, describeEnding, STOP_VERBS } from '../sessions/consent.js';
import { errorText, logRefusal } from '../sessions/refusals.js';
import { exists, makeFolder } from '../workspace/files.js';
import { isClientWorktree } from '../workspace/git/client-worktrees.js';
import { within } from '../workspace/paths.js';
import { warnOnError } from '../workspace/store.js';
import type { Workspace } from '../workspace/workspace.js';
import type { GuardCommand } from '../writes/guard-command.js';
import { keepIgnored } from '../writes/ignored-files.js';
import { judgeInvocations } from '../writes/judge-invocations.js';
import { effectsOf, judgeShellChanges } from '../writes/judge-shell.js';
import { destinationOf, type Judgement, judgeWrite } from '../writes/judge-write.js';
import { followRedirect, forgetRedirect, reserveRedirect } from '../writes/redirects.js';
import { locate } from '../writes/write-facts.js';
import { type Call, combine } from './call.js';
import { briefingFor } from './conversation.js';
import { warnOfRecentWrites } from './recent-writes.js';
import { withVariables } from './variables.js';

/** Decides whether a tool call may run, and with which paths. */
export async function judgeToolCall(call: Call<'before-tool'>): Promise<Verdict> {
  const tool = call.event.call;
  switch (tool.kind) {
    case 'files':
      return beforeFiles(call, tool.changes);
    case 'read':
      return beforeRead(call, tool.path);
    case 'shell':
      return beforeShell(call, tool);
    case 'spawn':
      return call.active ? { context: briefingFor(call) } : {};
    default:
      return {};
  }
}

export function refusal(
  { guard, active, agent, known }: Call,
  rule: string,
  message: string,
  file?: string,
): Verdict {
  // No after-tool event will follow. A command that was already running goes on.
  if (!runningCommand(known))
    warnOnError(guard, () => amendCommand(guard.workspace, agent.id, ({ began }) => ({ ended: began })));
  logRefusal(guard, active, { agent: agent.id, path: file, reason: rule, message });
  return { refuse: message };
}

function amendCommand(
  workspace: Workspace,
  id: string,
  changes: (now: ShellCommand) => Partial<ShellCommand>,
): void {
  amendAgent(workspace, id, ({ command }) => ({ command: command && { ...command, ...changes(command) } }));
}

/**
 * The verdict that asks the person. If they decline, the client drops the text for the model, so that is also saved for
 * later.
 */
export function askVerdict({ guard, agent, event }: Call, stop: Stop | undefined): Verdict {
  if (!stop?.question) return {};
  const asked = { callId: event.callId, text: stop.message };
  warnOnError(guard, () => amendAgent(guard.workspace, agent.id, () => ({ asked })));
  return { ask: { reason: stop.question }, context: stop.message };
}

/**
 * Refuses a call on a file that was redirected, and gives the real path. No rule is broken, so no refusal is logged.
 */
function refuseWithRealPath(file: string): Verdict {
  return { refuse: `session-guard: that file is at ${named(file)}. Call the tool again with that path.` };
}

/** One refused change stops the whole call, since a client cannot run half of one. */
function firstRefusal(call: Call, judgements: Judgement[]): Verdict | undefined {
  const judged = judgements.find((judgement) => judgement.refusal);
  if (!judged) return undefined;
  return refusal(
    call,
    judged.rule,
    `session-guard ${judged.refusal?.message}`,
    judged.relative ?? judged.file,
  );
}

async function beforeFiles(call: Call, changes: FileChange[]): Promise<Verdict> {
  const { event } = call;
  const { workspace } = call.guard;
  const judgements = changes.map((change) => redirectIntoWorktree(call, judgeWrite(call, change, event.cwd)));
  const refused = firstRefusal(call, judgements);
  if (refused) return refused;
  const moved = judgements.find(({ forwarded }) => forwarded)?.forwarded;
  if (moved && event.ignoresRewrite) return refuseWithRealPath(moved);
  const unredirected = judgements.filter(({ wanted }) => wanted === undefined).map(({ change }) => change);
  const intent = { changes: unredirected, cwd: event.cwd };
  const stop = await judgeProtection(call, intent, Boolean(event.attended));
  if (stop && !stop.question) return refusal(call, stop.rule, stop.message, stop.path);

  const paths = new Map<string, string>();
  const verdicts: Verdict[] = [];
  for (const { change, file, relative, rule, reason, wanted, forwarded } of judgements) {
    const content = change.action === 'write' ? change.content : undefined;
    const request = wanted === undefined ? undefined : { agent: call.agent.id, from: file, to: wanted, rule };
    const to = request ? reserveRedirect(workspace, request, { content }).to : forwarded;
    if (to === undefined) forgetRedirect(workspace, call.agent.id, file);
    else {
      if (request) keepIgnored(call, file, to);
      paths.set(change.path, to);
      if (event.needsParentFolder && change.action === 'write') makeFolder(path.dirname(to));
      verdicts.push({
        context: `session-guard: ${named(relative ?? file)} is redirected to ${named(to)}. ${reason} Use that path from now on.`,
      });
    }
  }
  const inPlace = judgements.filter(({ change }) => !paths.has(change.path));
  const warnings = event.contextOnlyAfter ? undefined : warnOfRecentWrites(call, inPlace);
  return combine(paths.size > 0 ? { paths } : {}, ...verdicts, warnings, askVerdict(call, stop));
}

/** A client refuses writes outside a worktree that it made, so new files go to that worktree's copy of the session. */
function redirectIntoWorktree({ guard, active, writableSessionDir }: Call, judged: Judgement): Judgement {
  const inner = active && within(active.path, judged.file);
  const isElsewhere = writableSessionDir !== active?.path && isClientWorktree(guard.workspace.checkout);
  if (!inner || !writableSessionDir || !isElsewhere) return judged;
  if (judged.change.action !== 'write' || judged.rule !== 'active-session' || exists(judged.file))
    return judged;
  const wanted = path.join(writableSessionDir, inner);
  return { ...judged, rule: 'worktree', reason: 'It reaches the session from there.', wanted };
}

function beforeRead(call: Call, given: string): Verdict {
  const { guard, agent, active, writableSessionDir } = call;
  const { cwd, ignoresRewrite } = call.event;
  const { file, relative } = locate(guard.workspace, given, cwd);
  if (relative) noteRead(call, file);
  if (exists(file)) return {};
  const inWritableDir = writableSessionDir && within(writableSessionDir, file);
  const inSession =
    active && inWritableDir ? [path.join(active.path, inWritableDir)].find(exists) : undefined;
  const to = followRedirect(guard.workspace, agent.id, file) ?? inSession;
  if (to === undefined) return {};
  if (ignoresRewrite) return refuseWithRealPath(to);
  return {
    paths: new Map([[given, to]]),
    context: `session-guard: that file is at ${named(to)}. Use that path to edit it.`,
  };
}

async function beforeShell(call: Call, tool: Extract<ToolCall, { kind: 'shell' }>): Promise<Verdict> {
  const { guard, agent, event } = call;
  const effects = await effectsOf(call, tool.command, event.cwd, tool.dialect);
  // An agent that sends this payload itself would read the dialog's secret in the answer. Behind the hook server
  // that cannot be ruled out, so the usual spellings of a closeout or a pause are never forwarded.
  const canAsk = (): boolean =>
    Boolean(event.attended) &&
    isIdentified(agent) &&
    !currentCaller().forwarded &&
    !agentThatRanHook(guard.workspace);
  const own = judgeInvocations(call, effects.invocations, canAsk);
  if (own.refusal) return refusal(call, own.refusal.rule, errorText(own.refusal.error));
  const judgements = judgeShellChanges(call, effects, event.cwd);
  for (const judged of judgements) {
    // The refusal will tell the agent to write to this path, so the ignore rule must be there first.
    const advised = judged.wanted && judged.change.action !== 'mkdir' && destinationOf(call, judged);
    if (advised) keepIgnored(call, judged.file, advised);
  }
  const refused = firstRefusal(call, judgements);
  if (refused) return refused;
  const intent = { ...effects, cwd: event.cwd, dialect: tool.dialect };
  const stop = await judgeProtection(call, intent, Boolean(event.attended));
  if (stop && !stop.question) return refusal(call, stop.rule, stop.message, stop.path);

  if (effects.hidesMarkers) amendCommand(guard.workspace, agent.id, () => ({ hidesMarkers: true }));
  for (const { file } of judgements) forgetRedirect(guard.workspace, agent.id, file);
  const rival = leaveTickets(call, own.commands);
  if (rival)
    return refusal(call, 'claimed', `session-guard: ${rival.id} is claiming the same paths right now.`);
  const warnings = event.contextOnlyAfter ? undefined : warnOfRecentWrites(call, judgements);
  if (!own.approvable) return combine(warnings, askVerdict(call, stop));

  const { action, session } = own.approvable;
  const facts = describeEnding(session, liveAgents(guard, session), guard.now());
  const secret = offerApproval(guard.workspace, agent.id, approvalFor(own.approvable));
  const ending = `session-guard: the agent asks to ${STOP_VERBS[action]} a session that it did not start.\n${facts}`;
  // One answer covers the whole line, so the dialog must show all that it would do.
  const reason = stop ? `${ending}\n${stop.question}` : ending;
  return { ask: { reason, command: withVariables(tool, { [APPROVAL_VARIABLE]: secret }) } };
}

/** Tells the guard's own commands which agent runs them. Returns another agent that is making the same claim. */
function leaveTickets({ guard, agent }: Call, commands: GuardCommand[]): AgentIdentity | undefined {
  const { workspace } = guard;
  for (const { verb, operands } of commands) {
    // A subagent could otherwise leave a ticket in its parent's name.
    if (Object.hasOwn(STOP_VERBS, verb) && agentThatRanHook(workspace)?.parent === agent.id) continue;
    const ticket = { agent, verb, operands, at: Date.now() };
    if (verb !== 'claim') leaveTicket(workspace, ticket);
    else {
      const rival = leaveExclusiveTicket(workspace, ticket);
      if (rival) return rival;
    }
  }
  return undefined;
}
