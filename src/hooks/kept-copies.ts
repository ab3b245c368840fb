// The steps that keep copies of files which the change record does not cover, and report the ones that were needed.

import path from 'node:path';
import { runningCommand } from '../agents/identity.js';
import { readAgent } from '../agents/presence.js';
import { noteSecretSources } from '../changes/capture/secret-copies.js';
import { whyNotRecording } from '../changes/open.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { saveCommand } from '../changes/store/prompts.js';
import type { FileChange, HookEvent, Verdict } from '../hosts/hook-event.js';
import { type Check, checkBaseline, readBaseline } from '../kept/baseline.js';
import { closeCopies, keepCopies, type Loss, openCopies, type UncopiedFiles } from '../kept/calls.js';
import { noteActivity } from '../kept/own-files.js';
import { describeCopies, isEnvFile, listFiles, stopKeys } from '../kept/rules.js';
import { keptFolder } from '../kept/store.js';
import { ignoringErrors } from '../lib/errors.js';
import { mayDiscard } from '../shell/git/subcommands.js';
import { exists, listFolder, lstatOf } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import { warnOnError } from '../workspace/store.js';
import { effectsOf } from '../writes/judge-shell.js';
import { locate } from '../writes/write-facts.js';
import { askVerdict, refusal } from './before-tool.js';
import { type Call, combine } from './call.js';

function recordFor({ guard }: Call): ChangeRecord | undefined {
  return whyNotRecording(guard) ? undefined : locateRecord(guard.workspace, guard.env);
}

/** The files whose bytes are in the agent's open copies or in the baseline. */
export function copiedFiles(call: Call): string[] {
  const record = recordFor(call);
  const folder = record && keptFolder(record);
  const copies = folder ? [...openCopies(folder, call.agent.id), readBaseline(folder, record)] : [];
  return copies.flatMap(({ files }) => files.flatMap((file) => (file.sha256 ? file.path : [])));
}

/** Keeps copies before a call that was allowed. If it would destroy files that cannot be copied, it is stopped once. */
export async function keepBeforeCall(call: Call<'before-tool'>, verdict: Verdict): Promise<Verdict> {
  const record = recordFor(call);
  if (!record) return {};
  const { call: tool, cwd } = call.event;
  const changes = await changesOf(call, verdict.paths);
  const unkept = changes.length > 0 ? keepCopies(call, changes, call.event.callId) : undefined;
  // The person may have made a `.env` file since the turn began.
  const nearby = tool.kind === 'shell' ? [...new Set([record.checkout, cwd])].flatMap(envFilesIn) : [];
  const found = [...changes.map(({ path }) => path).filter(isEnvFile), ...nearby].flatMap(
    (file) => within(record.checkout, file) ?? [],
  );
  const since = runningCommand(call.known)?.began;
  const addsSince = tool.kind === 'shell' ? lastCheckedAt(call) : undefined;
  if (found.length > 0 || tool.kind === 'shell')
    lostFromBaseline(call, record, { extent: 'note', found, addsSince, since });
  if (tool.kind === 'shell') noteSecretSources(record, tool.command, cwd);
  return unkept ? stopUnkept(call, unkept, verdict.ask) : {};
}

/** What appeared before the turn is in the baseline, and what appeared during a command counts as the agent's own. */
function lastCheckedAt({ known }: Call): number | undefined {
  const { command, turnBegan = known?.startedAt } = known ?? {};
  return turnBegan && Math.max(turnBegan, command?.ended ?? command?.began ?? 0);
}

function envFilesIn(folder: string): string[] {
  const entries = ignoringErrors(() => listFolder(folder)) ?? [];
  return entries.flatMap((entry) =>
    !entry.isDirectory() && isEnvFile(entry.name) ? path.join(folder, entry.name) : [],
  );
}

function lostFromBaseline(call: Call, record: ChangeRecord, check: Check): Loss[] {
  return warnOnError(call.guard, () => checkBaseline(call, record, check)) ?? [];
}

/** `asked` is a question already raised about this call. One answer covers the whole call, so the dialog shows both. */
async function stopUnkept(
  call: Call<'before-tool'>,
  { checkout, names, reason }: UncopiedFiles,
  asked: Verdict['ask'],
): Promise<Verdict> {
  const harm = `it would remove or overwrite files that git cannot bring back, and no copy could be kept: ${listFiles(names)}\n${reason}`;
  if (!call.guard.config.protect) return { notice: `session-guard: this call runs, though ${harm}` };
  const { stopOnce } = await import('../protect/stop-once.js');
  const files = stopKeys(names).map((name) => `${checkout}/${name}`);
  const concern = { rule: 'cannot-keep', harm, path: names[0], files, noWayBack: true };
  const stop = stopOnce(call, [concern], Boolean(call.event.attended) && call.event.call.kind === 'shell');
  if (!stop) return {};
  if (!stop.question) return refusal(call, stop.rule, stop.message, stop.path);
  const question = asked ? `${asked.reason}\n${stop.question}` : stop.question;
  return { ...askVerdict(call, stop), ask: { ...asked, reason: question } };
}

/** The call's changes to files that exist, with absolute paths. */
async function changesOf(call: Call<'before-tool'>, redirects: Verdict['paths']): Promise<FileChange[]> {
  const { workspace, env } = call.guard;
  const { call: tool, cwd } = call.event;
  const effects = tool.kind === 'shell' ? await effectsOf(call, tool.command, cwd, tool.dialect) : undefined;
  const changes = (tool.kind === 'files' ? tool.changes : (effects?.changes ?? []))
    // Git's removals are read below, more exactly.
    .filter(({ byGit, movedFrom }) => !byGit || movedFrom)
    .map(
      (change): FileChange => ({
        ...change,
        // Treat a shell edit as an overwrite: unlike an edit tool, `sed -i` does not state the text that it removes.
        action: effects && change.action === 'edit' ? 'write' : change.action,
        path: locate(workspace, redirects?.get(change.path) ?? change.path, cwd, change.action === 'remove')
          .file,
        movedFrom: change.movedFrom && locate(workspace, change.movedFrom, cwd, true).file,
      }),
    );
  if (
    effects?.git?.some((git) => mayDiscard(git) || ['worktree', 'sparse-checkout'].includes(git.subcommand))
  ) {
    const { removedByGit } = await import('../protect/git-removals.js');
    const { git } = effects;
    const removed = warnOnError(call.guard, () => removedByGit(git, workspace.root, workspace.checkout, env));
    for (const path of removed ?? []) changes.push({ action: 'remove', path });
  }
  return changes.some(({ path }) => exists(path)) ? changes : [];
}

export function reportAfterCall(call: Call<'after-tool'>): Verdict {
  const { guard, agent, event } = call;
  const record = recordFor(call);
  const folder = record && keptFolder(record);
  if (!record || !folder) return {};
  const { call: tool, callId } = event;
  const command = tool.kind === 'shell' ? readAgent(guard.workspace, agent.id)?.command : undefined;
  if (command?.ended) noteActivity(guard.workspace, agent, { ran: [command.began, command.ended] });
  for (const { action, path } of tool.kind === 'files' && !event.failed ? tool.changes : []) {
    const { file } = locate(guard.workspace, path, event.cwd);
    const stats = action === 'remove' ? undefined : lstatOf(file);
    if (stats) noteActivity(guard.workspace, agent, { file, modified: stats.mtimeMs });
  }
  const isRunning = tool.kind === 'shell' && tool.background;
  // Without call ids, an unchanged copy may belong to another call that has yet to run, so leave it open.
  const losses = closeCopies(call, record, folder, (copy, hasChanged) =>
    copy.callId === undefined || callId === undefined ? hasChanged() : copy.callId === callId && !isRunning,
  );
  // `git clean -x` removes the note of when the command began.
  const since = Math.min(command?.began ?? Infinity, Date.now());
  if (tool.kind === 'shell')
    losses.push(...lostFromBaseline(call, record, { extent: 'note', since, reports: true }));
  if (tool.kind === 'shell' && guard.config.history)
    for (const { id } of losses) saveCommand(record, id, agent, tool.command);
  return report(call, losses, true);
}

/** At the events that end calls which did not report back, and that begin a turn. */
export async function reportAtBoundary(call: Call): Promise<Verdict> {
  const { guard, agent, known, event } = call;
  const record = recordFor(call);
  const folder = record && keptFolder(record);
  if (!record || !folder) return {};
  const losses = closeCopies(call, record, folder, (copy, hasChanged) => {
    if (event.kind === 'calls-ended')
      return (event.callIds?.includes(copy.callId ?? '') ?? true) && hasChanged();
    return event.kind === 'agent-end' || isIdle(event) || hasChanged();
  });
  const begins = event.kind === 'prompt' || (event.kind === 'agent-start' && !agent.parent);
  // After an interrupt, the person may have edited a file since the command ended.
  const since = begins ? undefined : runningCommand(known)?.began;
  const found = begins ? envFilesIn(record.checkout).map((file) => path.basename(file)) : [];
  losses.push(...lostFromBaseline(call, record, { extent: 'note', found, since, reports: true }));
  // A turn that was interrupted may report no end, and is checked when the next begins.
  const isInTurn = known && !known.turn && !known.ended && known.awaiting !== 'prompt';
  const turnBegan = isInTurn ? (known.turnBegan ?? known.startedAt) : undefined;
  const check: Check = { extent: begins ? 'renew' : 'all', since: turnBegan, reports: true };
  const inTurn = begins || event.kind === 'turn-end' ? lostFromBaseline(call, record, check) : [];
  if (begins) {
    const { expireCopies, removeAbandonedCopies } = await import('../kept/upkeep.js');
    if (exists(folder)) expireCopies(guard, folder);
    if (event.kind === 'agent-start') removeAbandonedCopies(guard, folder);
  }
  return combine(report(call, losses, true), report(call, inTurn, false));
}

/** The turn is over, and no command is known to go on in the background. */
function isIdle(event: HookEvent): boolean {
  return event.kind === 'turn-end' && !event.backgroundCalls?.length;
}

function report({ agent }: Call, losses: Loss[], isCertain: boolean): Verdict {
  if (losses.length === 0) return {};
  const [names, ids] = [losses.flatMap((loss) => loss.names), losses.map(({ id }) => id)];
  const text = describeCopies(agent.id, names, ids, isCertain);
  return { context: text, notice: text };
}
