import { history } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

export const KEY = `ghp_${'a1B2'.repeat(9)}`;

export async function workspace(config = {}) {
  const box = scratch({ git: true, config });
  return { box, id: await box.start('retries') };
}

/** A conversation in mid-turn, which has been given `prompt` and has said `reply`. */
export async function conversation(box, name, prompt, reply) {
  const agent = claudeAgent(box, { conversation: name });
  agent.say = (...messages) =>
    history.append(box.guard(), { conversation: agent.id, source: 'claude' }, messages);
  await agent.event('SessionStart', { source: 'startup' });
  await agent.event('UserPromptSubmit', { prompt });
  await agent.say({ role: 'user', text: prompt }, ...(reply ? [{ role: 'assistant', text: reply }] : []));
  return agent;
}

export async function briefingOf(box, name, source = 'startup') {
  return (await claudeAgent(box, { conversation: name }).event('SessionStart', { source })).additionalContext;
}
