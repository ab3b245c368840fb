// The steps that keep copies of files which the change record does not cover, and report the ones that were needed.

import { runningCommand } from '../agents/identity.js';
import { readAgent } from '../agents/presence.js';
import { whyOff } from '../changes/open.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { saveCommand } from '../changes/store/prompts.js';
import type { FileChange, HookEvent, Verdict } from '../hosts/hook-event.js';
import { closeCopies, keepCopies, type Loss, openCopies, type Unkept } from '../kept/calls.js';
import { findEnvFiles, keepEnvVersions } from '../kept/env-files.js';
import { noteActivity } from '../kept/own-files.js';
import { describeCopies, isEnvFile, listFiles, stopKeys } from '../kept/rules.js';
import { keptFolder } from '../kept/store.js';
import { exists, lstatOf } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import { warnOnError } from '../workspace/store.js';
import { effectsOf } from '../writes/judge-shell.js';
import { locate } from '../writes/write-facts.js';
import { asking, refusal } from './before-tool.js';
import type { Call } from './call.js';

/** The git commands that can take files from the working tree without keeping them. */
const DISCARDING = [
  'clean',
  'reset',
  'checkout',
  'restore',
  'switch',
  'rm',
  'read-tree',
  'checkout-index',
  'worktree',
  'sparse-checkout',
];

function recordFor({ guard }: Call): ChangeRecord | undefined {
  return whyOff(guard) ? undefined : locateRecord(guard.workspace, guard.env);
}

/** The paths in the agent's open copies. */
export function copiedFiles(call: Call): string[] {
  const record = recordFor(call);
  const folder = record && keptFolder(record);
  return (folder ? openCopies(folder, call.agent.id) : []).flatMap(({ files }) =>
    files.map(({ path }) => path),
  );
}

/** Before a call that has been let through. One that would destroy files with no way back is stopped once. */
export async function keepBeforeCall(call: Call<'before-tool'>, verdict: Verdict): Promise<Verdict> {
  const record = recordFor(call);
  if (!record) return {};
  const changes = await changesOf(call, verdict.paths);
  const unkept = changes.length > 0 ? keepCopies(call, changes, call.event.callId) : undefined;
  const named = changes.flatMap(({ path }) => within(record.checkout, path) ?? []);
  const found = named.filter((name) => isEnvFile(name.slice(name.lastIndexOf('/') + 1)));
  if (call.event.call.kind === 'shell')
    found.push(...findEnvFiles(record.checkout, ['', within(record.checkout, call.event.cwd) ?? '']));
  if (found.length > 0 || call.event.call.kind === 'shell')
    warnOnError(call.guard, () =>
      keepEnvVersions(call, record, found, { since: runningCommand(call.known)?.began }),
    );
  return unkept ? stopUnkept(call, unkept, verdict.ask) : {};
}

/** `asked` is a question that the call raises already. One answer covers the whole call, so the dialog shows both. */
async function stopUnkept(
  call: Call<'before-tool'>,
  { checkout, names, reason }: Unkept,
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
  return { ...asking(call, stop), ask: { ...asked, reason: question } };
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
        // Unlike an edit tool, `sed -i` does not spell out the text that it removes.
        action: effects && change.action === 'edit' ? 'write' : change.action,
        path: locate(workspace, redirects?.get(change.path) ?? change.path, cwd, change.action === 'remove')
          .file,
        movedFrom: change.movedFrom && locate(workspace, change.movedFrom, cwd, true).file,
      }),
    );
  if (effects?.git?.some(({ subcommand }) => DISCARDING.includes(subcommand))) {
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
    if (stats) noteActivity(guard.workspace, agent, { wrote: [file, stats.mtimeMs] });
  }
  const isRunning = tool.kind === 'shell' && tool.background;
  // Without ids, a copy whose files are all unchanged may be that of another call which is still to run.
  const losses = closeCopies(call, record, folder, (copy, hasChanged) =>
    copy.callId === undefined || callId === undefined ? hasChanged() : copy.callId === callId && !isRunning,
  );
  // `git clean -x` removes the note of when the command began.
  const since = Math.min(command?.began ?? Infinity, Date.now());
  return report(
    call,
    losses,
    tool.kind === 'shell' ? keepEnvVersions(call, record, [], { since, reports: true }) : [],
  );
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
  const found = begins ? findEnvFiles(record.checkout, [''], true) : [];
  // After an interrupt, the person may have edited the file since the command ended.
  const since = begins ? undefined : runningCommand(known)?.began;
  const versions = keepEnvVersions(call, record, found, { since, reports: true });
  if (begins) {
    const { expireCopies, removeAbandonedCopies } = await import('../kept/upkeep.js');
    if (exists(folder)) expireCopies(guard, folder);
    if (event.kind === 'agent-start') removeAbandonedCopies(guard, folder);
  }
  return report(call, losses, versions);
}

/** The turn is over, and no command is known to go on in the background. */
function isIdle(event: HookEvent): boolean {
  return event.kind === 'turn-end' && !event.backgroundCalls?.length;
}

/** A call that names a `.env` file has it in its own copy too, which is the one to offer. */
function report(call: Call, ofCalls: Loss[], versions: Loss[]): Verdict {
  const { agent, event, guard } = call;
  const told = new Set(ofCalls.flatMap(({ names }) => names));
  const losses = [...ofCalls, ...versions.filter(({ names }) => !names.some((name) => told.has(name)))];
  if (losses.length === 0) return {};
  const [record, tool] = [recordFor(call), event.kind === 'after-tool' ? event.call : undefined];
  if (record && tool?.kind === 'shell' && guard.config.history)
    for (const { id } of losses) saveCommand(record, id, agent, tool.command);
  const names = losses.flatMap((loss) => loss.names);
  const text = describeCopies(
    agent.id,
    names,
    losses.map(({ id }) => id),
  );
  return { context: text, notice: text };
}
