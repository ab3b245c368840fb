// What each agent was last asked, from the record of changes. It reads no journal, so `status` stays quick.
import type { Guard } from '../agents/guard.js';
import { locateRecord } from '../changes/store/location.js';
import { currentPrompt, readPrompt } from '../changes/store/prompts.js';
import { readingFilter } from '../history/sharing.js';
import type { Session } from '../sessions/session.js';
import { orWarn } from '../sessions/tolerant-reads.js';
import { type TaskOf, taskLine } from './rules/excerpt.js';

/** Whole and unmasked. */
export function lastPrompts({ workspace, env, config }: Guard): TaskOf {
  if (!config.history || config.changes === false) return () => undefined;
  const record = locateRecord(workspace, env);
  return (agent) => {
    const id = currentPrompt(record, agent);
    return id && readPrompt(record, id);
  };
}

export function currentTask(guard: Guard, session: Session): TaskOf {
  const promptOf = orWarn(guard, session, () => lastPrompts(guard));
  const may = readingFilter(guard);
  return (agent) =>
    orWarn(guard, session, () => {
      const prompt = promptOf?.(agent);
      return prompt && may(agent) ? taskLine(prompt) : undefined;
    });
}
