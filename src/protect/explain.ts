import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import {
  baseFolder,
  callContextFor,
  type ExplainOptions,
  explainShellWrites,
  type ShellExplanation,
} from '../writes/explain.js';
import { effectsOf } from '../writes/judge-shell.js';
import { concernsAbout } from './judge.js';
import { refusalText } from './stop-once.js';

/** What would happen to an agent's shell command, with every change that the guard can see in it. It changes nothing. */
export async function explainShell(
  guard: Guard,
  command: string,
  options: ExplainOptions = {},
): Promise<ShellExplanation> {
  const [callContext, cwd] = [callContextFor(guard, options), baseFolder(guard)];
  const effects = await effectsOf(callContext, command, cwd);
  const explanation = explainShellWrites(callContext, effects, cwd);
  if (explanation.decision === 'refuse') return explanation;
  const caller = callContext.agent;
  const agent = options.subagent ? { ...caller, id: `${caller.id}/subagent`, parent: caller.id } : caller;
  const concerns = await concernsAbout({ ...callContext, agent }, { ...effects, cwd });
  const [first] = concerns;
  if (!first) return explanation;
  const file = first.path && path.resolve(guard.workspace.checkout, first.path);
  const { changes } = explanation;
  return { decision: 'refuse', rule: first.rule, reason: refusalText(concerns), path: file, changes };
}
