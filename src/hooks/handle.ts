// What the guard does at each event, in order. If judging a tool call fails, the call counts as unchecked. Any other
// step that fails costs a warning, and the rest still run.
import type { Guard } from '../agents/guard.js';
import { runningCommand } from '../agents/identity.js';
import { takeMessages } from '../agents/messages.js';
import { amendAgent } from '../agents/presence.js';
import { settleKilledCommit } from '../changes/commit/publish.js';
import { recordBeforeJudging, recordEvent } from '../changes/observer.js';
import { whyNotRecording } from '../changes/open.js';
import type { Change } from '../changes/rules/change.js';
import { locateRecord } from '../changes/store/location.js';
import { readLog } from '../changes/store/log.js';
import { readScanState, removedWorktrees } from '../changes/store/scan-state.js';
import type { HookEvent, ToolCall, Verdict } from '../hosts/hook-event.js';
import { noteUnjudgedCall } from '../install/checks/unjudged.js';
import { commandWord, plural } from '../lib/text.js';
import { noteStart } from '../protect/last-read.js';
import { leave } from '../sessions/attendance.js';
import { closeTurnSpan } from '../sessions/paused-turns.js';
import { pointerFile } from '../sessions/pointer.js';
import { adoptionFile } from '../sessions/unfiled.js';
import { onlyReads } from '../shell/reads-only.js';
import { exists, isStateReadOnly } from '../workspace/files.js';
import { warnOnError } from '../workspace/store.js';
import { deliverRest } from '../writes/worktree-copies.js';
import { logToolCall } from './after-tool.js';
import { updatePresence } from './attendance.js';
import { judgeToolCall } from './before-tool.js';
import { type Call, combine, resolveCall } from './call.js';
import { remindIfUnfiled, startConversation } from './conversation.js';
import { reportSessionProblems } from './stray-sessions.js';
import { setOverride, variablesForCommand, variablesForHost } from './variables.js';

/** Answers one event. Every client's events, and the ACP proxy's, come here. */
export async function handleEvent(outer: Guard, event: HookEvent): Promise<Verdict> {
  if (event.kind === 'unjudged-call') {
    noteUnjudgedCall(outer, event);
    return {};
  }
  const guard: Guard = { ...outer, actor: { kind: 'agent', agent: event.agent } };
  const restored = await warnOnError(guard, () => restoreRecords(guard, event));
  // Run slash commands and idle closure before reading the active session: both can change it.
  const changed = await changeSession(guard, event);
  const { call, report: problem } = await resolveCall(guard, event);
  const report = combine(restored, problem);
  // A client sends this without waiting for the answer, so it may come after the agent's turn has ended.
  if (event.kind === 'calls-ended') return combine(report, await runSteps(call, recordChanges, reportCopies));
  // The before-tool hook of this command has just run the other steps.
  if (event.kind === 'shell-env' && runningCommand(call.known))
    return combine(report, variablesForHost(call));
  const arrival = await runSteps(call, variablesForHost, updatePresence, finishAdoption, explainDeclined);
  // A refused slash command never reaches the model, so it carries no briefing.
  return changed?.refuse ? combine(report, changed) : combine(report, changed, arrival, await respond(call));
}

// biome-ignore lint/suspicious/noConfusingVoidType: a step that has nothing to say is an ordinary void function.
type Answer = Verdict | undefined | void;
type Step<C extends Call> = (call: C) => Answer | Promise<Answer>;

const END_OF_WORK = [reportCopies, deliverRest, captureHistory];

/** The steps for the events that are not tool calls. Any other event is only passed to the change record. */
const STEPS: { [Kind in HookEvent['kind']]?: Step<Call<Kind>>[] } = {
  'agent-start': [
    recordChanges,
    noteStart,
    noteTurnStart,
    reportCopies,
    captureHistory,
    startConversation,
    keepSpares,
  ],
  prompt: [
    remindIfUnfiled,
    // A command that the person types in the client has no hook of its own.
    setOverride,
    recordChanges,
    noteTurnStart,
    reportCopies,
    captureHistory,
    // A command left running in the background can change a session after its own call was checked.
    reportSessionProblems,
    keepSpares,
  ],
  'turn-end': [recordChanges, reportUnhookedLosses, ...END_OF_WORK, endPausedTurn, keepSpares],
  compaction: [deliverRest, captureHistory, keepSpares],
  'agent-end': [recordChanges, ...END_OF_WORK, depart, endPausedTurn, keepSpares, reportUnhookedLosses],
};

function respond(call: Call): Promise<Verdict> {
  const { event } = call;
  if (event.kind === 'before-tool') return beforeTool({ ...call, event });
  if (event.kind === 'after-tool') return afterTool({ ...call, event });
  return runSteps(call, ...((STEPS[event.kind] ?? [recordChanges]) as Step<Call>[]));
}

async function beforeTool(call: Call<'before-tool'>): Promise<Verdict> {
  await runSteps(call, settleCommit);
  const allowed = await judgeToolCall(call);
  if (allowed.refuse) return allowed;
  const judged = combine(allowed, await runSteps(call, () => keepCopies(call, allowed)));
  if (judged.refuse) return { refuse: judged.refuse };
  const verdict = combine(judged, await runSteps(call, () => variablesForCommand(call, judged.ask)));
  // Some clients drop text before a call, and a call that the person declines may drop it too.
  const messages = call.event.contextOnlyAfter || verdict.ask ? [] : [deliverMessages];
  return combine(verdict, await runSteps(call, () => recordChanges(call, verdict), keepSpares, ...messages));
}

async function afterTool(call: Call<'after-tool'>): Promise<Verdict> {
  const verdict = await logToolCall(call);
  return combine(
    verdict,
    await runSteps(call, () => recordCall(call, verdict), reportCopies, explainFailure, deliverMessages),
  );
}

async function runSteps<C extends Call>(call: C, ...steps: Step<C>[]): Promise<Verdict> {
  const verdicts: Verdict[] = [];
  for (const step of steps) {
    const verdict = await warnOnError(call.guard, async () => step(call));
    if (verdict) verdicts.push(verdict);
  }
  return combine(...verdicts);
}

async function changeSession(guard: Guard, event: HookEvent): Promise<Verdict | undefined> {
  if (event.kind === 'typed-command')
    return (await import('./typed-command.js')).runTypedCommand(guard, event);
  if (event.kind !== 'agent-start' || event.agent.parent) return undefined;
  const closed = await warnOnError(guard, async () =>
    (await import('../lifecycle/idle.js')).closeIfIdle(guard),
  );
  if (!closed) return undefined;
  const { id } = closed.session;
  return {
    context: `session-guard: ${id} was closed because it was idle. If this work continues it, run: session-guard resume ${commandWord(id)}`,
  };
}

/** A `start` that could not give its session the unfiled changes leaves that to the next hook. */
async function finishAdoption({ guard }: Call): Promise<void> {
  if (exists(adoptionFile(guard.workspace)) && !isStateReadOnly(guard.workspace.state))
    (await import('../changes/adoption.js')).finishAdoption(guard);
}

/**
 * Passes the event to the change record, and reports any work of others that the changes destroyed. `verdict` tells
 * the record where a redirected write lands, and what a rewritten command runs.
 */
async function recordChanges(call: Call, verdict?: Verdict): Promise<Verdict | undefined> {
  return reportChanges(call, await recordEvent(call, call.event, verdict));
}

async function reportChanges(call: Call, changes: Change[]): Promise<Verdict | undefined> {
  if (changes.length === 0) return undefined;
  const { tellOfOverlaps } = await import('../changes/commit/overlaps.js');
  warnOnError(call.guard, () => tellOfOverlaps(call.guard, changes));
  return reportLosses(call, changes);
}

async function reportLosses(call: Call, changes: Change[]): Promise<Verdict | undefined> {
  const { event } = call;
  if (!changes.some(({ files }) => files.some(({ before }) => before))) return undefined;
  const tool = event.kind === 'after-tool' ? event.call : undefined;
  const edited = tool?.kind === 'files' && tool.changes.every(({ action }) => action === 'edit');
  const { copiedFiles } = await import('./kept-copies.js');
  return (await import('../protect/losses.js')).reportLosses(call, changes, edited, () => copiedFiles(call));
}

/**
 * Runs after the scan, so that the changes it found predate the turn. A prompt in mid-turn does not begin a new turn.
 */
function noteTurnStart({ guard, agent, known, event }: Call): void {
  // OpenCode sends a prompt with the start whenever it needs a briefing, as in a conversation's first turn.
  if (event.kind === 'agent-start' && (!event.prompt || agent.subagent)) return;
  if (known?.turnBegan && !known.turn && !known.ended && known.awaiting !== 'prompt') return;
  amendAgent(guard.workspace, agent.id, () => ({ turnBegan: guard.now().getTime() }));
}

/** Reports the work that was destroyed during the turn while no call was known to be running. */
async function reportUnhookedLosses(call: Call): Promise<Answer> {
  const { guard, known } = call;
  const began = known?.turnBegan;
  if (!began || known.turn || whyNotRecording(guard)) return;
  const record = locateRecord(guard.workspace, guard.env);
  // Some clients report no end of a turn that failed, and an agent's own end does not scan the checkout.
  if (call.event.kind === 'agent-end') await recordBeforeJudging(call, record);
  const changes = readLog(record, { holding: ['"certainty":"outside"'], since: new Date(began) }).filter(
    ({ certainty, tool, at, worktree }) =>
      certainty === 'outside' && !tool && worktree === record.worktree && Date.parse(at) > began,
  );
  if (changes.length === 0) return;
  const { destructiveParts } = await import('../protect/unhooked-losses.js');
  return reportLosses(call, destructiveParts(record, changes));
}

/** After a command, also reports what it did to HEAD, to the stash and to other worktrees. */
async function recordCall(call: Call<'after-tool'>, verdict: Verdict): Promise<Answer> {
  const tool = call.event.call;
  if (tool.kind !== 'shell' || !mayWrite(tool)) return recordChanges(call, verdict);
  const record = locateRecord(call.guard.workspace, call.guard.env);
  const { git: before, scannedAt: since = 0 } = readScanState(record);
  const changes = await recordEvent(call, call.event, verdict);
  const verdicts = [await reportChanges(call, changes)];
  const after = readScanState(record).git;
  if (before && after && before.stamp !== after.stamp) {
    const { reportGitMove } = await import('../protect/git-moves.js');
    verdicts.push(reportGitMove(call, record, { before, after, since, changes }));
  }
  for (const gone of removedWorktrees(record)) {
    const { reportRemovedWorktree } = await import('../protect/removed-worktrees.js');
    verdicts.push(...reportRemovedWorktree(call, record, gone, call.known?.command?.began ?? Infinity));
  }
  return combine(...verdicts);
}

/** A `commit` that was killed may have left git's index locked. */
function settleCommit({ guard, event: { call } }: Call<'before-tool'>): void {
  if (call.kind === 'shell' && /\bgit\b/.test(call.command))
    settleKilledCommit(locateRecord(guard.workspace, guard.env));
}

async function explainFailure(call: Call<'after-tool'>): Promise<Answer> {
  const { guard, event } = call;
  if (!event.failed || event.call.kind !== 'shell' || !mayWrite(event.call) || guard.config.changes === false)
    return;
  const { reportOthersEditing } = await import('../protect/others-editing.js');
  return { context: reportOthersEditing(call, locateRecord(guard.workspace, guard.env)) };
}

/** Tells the agent why the person was asked about a call, once it is clear that the call did not run. */
function explainDeclined({ guard, agent, known, event }: Call): Answer {
  const asked = known?.asked;
  if (!asked || !['prompt', 'before-tool', 'after-tool'].includes(event.kind)) return;
  const isSameCall = event.kind !== 'prompt' && event.callId === asked.callId;
  // Another call of the same batch can come while the dialog is still open.
  if (event.kind === (isSameCall ? 'before-tool' : 'after-tool')) return;
  amendAgent(guard.workspace, agent.id, () => ({ asked: undefined }));
  return isSameCall ? {} : { context: `Your last call did not run. ${asked.text}` };
}

async function keepCopies(call: Call<'before-tool'>, verdict: Verdict): Promise<Answer> {
  if (mayWrite(call.event.call)) return (await import('./kept-copies.js')).keepBeforeCall(call, verdict);
}

/** Must run after `recordChanges`, which needs to know which copies are still open. */
async function reportCopies(call: Call): Promise<Answer> {
  const { event } = call;
  if (event.kind !== 'after-tool') return (await import('./kept-copies.js')).reportAtBoundary(call);
  if (mayWrite(event.call)) return (await import('./kept-copies.js')).reportAfterCall({ ...call, event });
}

/** Runs before everything else, since `git clean -x` also deletes the active session's metadata. */
async function restoreRecords(guard: Guard, event: HookEvent): Promise<Verdict | undefined> {
  // Other tools delete nothing themselves, but a missing pointer shows that another agent's command may have.
  if (isOtherTool(event) && exists(pointerFile(guard.workspace))) return undefined;
  const count = (await import('../kept/spares.js')).restoreSpares(guard);
  if (count === 0) return undefined;
  const text = `session-guard: a command removed the sessions' own records, such as conversations and backups. They were put back (${plural(count, 'file')}).`;
  return { context: text, notice: text };
}

async function keepSpares({ guard, event }: Call): Promise<void> {
  if (isOtherTool(event)) return;
  const { refreshSpares } = await import('../kept/spares.js');
  if (event.kind === 'before-tool') refreshSpares(guard, 'changed');
  else refreshSpares(guard, event.kind === 'agent-start' && !event.agent.parent ? 'all' : 'written');
}

/** A tool call that is not a command which may write. */
function isOtherTool(event: HookEvent): boolean {
  return 'call' in event && (event.call.kind !== 'shell' || !mayWrite(event.call));
}

function mayWrite(tool: ToolCall): boolean {
  return tool.kind === 'shell' ? !onlyReads(tool.command, tool.dialect) : tool.kind === 'files';
}

function deliverMessages({ guard, agent }: Call): Verdict {
  return { context: takeMessages(guard.workspace, agent.id).join('\n') };
}

/** Imported on demand, so that a tool call never loads the transcript readers. */
async function captureHistory({ guard, event }: Call): Promise<Answer> {
  return (await import('../history/capture.js')).captureHistory(guard, event);
}

function depart({ guard, agent, active }: Call): void {
  // An agent under `exec` lasts as long as its process, however many conversations that holds.
  if (agent.id !== guard.env.SESSION_GUARD_AGENT) leave(guard, agent.id, active);
}

/** Runs after history is captured, so that the turn's last reply falls inside the span. */
function endPausedTurn({ guard, agent }: Call): void {
  closeTurnSpan(guard.workspace, agent.id, guard.now().getTime());
}
