import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { recordEvents } from '../sessions/events.js';
import { logRefusal } from '../sessions/refusals.js';
import { makeFolder } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import { baseFolder, callContextFor } from './explain.js';
import { keepIgnored } from './ignored-files.js';
import { judgeWrite } from './judge-write.js';
import { reserveRedirect } from './redirects.js';

/** For a workflow with no client: the path to write to in place of `file`. Throws if the write is refused. */
export function preWrite(guard: Guard, file: string): string {
  if (file === '') throw new GuardError('usage', 'The path is empty.');
  // No client confines this writer to its worktree, and no later hook would deliver from there.
  const callContext = callContextFor(guard);
  const { active, agent } = callContext;
  const judged = judgeWrite(
    { ...callContext, writableSessionDir: active?.path },
    { action: 'write', path: file },
    baseFolder(guard),
  );
  const { rule, relative, wanted } = judged;
  if (judged.refusal) {
    const { message } = judged.refusal;
    logRefusal(guard, active, { agent: agent.id, path: relative, reason: rule, message });
    throw new GuardError('not-allowed', message, { facts: { rule } });
  }
  if (!active || wanted === undefined) return file;
  const anonymous = guard.actor.kind !== 'agent' || guard.actor.agent.id === '';
  const { to } = reserveRedirect(
    guard.workspace,
    { agent: agent.id, from: judged.file, to: wanted, rule },
    { anonymous },
  );
  keepIgnored(callContext, judged.file, to);
  makeFolder(path.dirname(to));
  const landed = within(guard.workspace.root, to);
  recordEvents(guard, active, {
    type: 'redirected',
    agent: agent.id,
    from: relative,
    path: landed,
    reason: rule,
  });
  return to;
}
