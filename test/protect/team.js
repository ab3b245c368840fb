import { amendAgent } from '../../src/agents/presence.js';
import { effort } from '../support/effort.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

/** A guarded repository with a second branch, and a way to bring agents into it in mid-turn. */
export function project(config = {}) {
  const box = scratch({ git: true, config: { history: false, ...config } });
  for (const name of ['src/a.ts', 'src/b.ts', 'src/shared.ts', 'README.md']) box.write(name, 'one\ntwo\n');
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Files');
  box.git('branch', 'other', box.git('commit-tree', '-p', 'HEAD', '-m', 'Other', 'HEAD^{tree}').trim());

  async function join(conversation, options = {}) {
    const agent = claudeAgent(box, { conversation, ...options });
    await agent.event(options.id ? 'SubagentStart' : 'SessionStart');
    if (!options.id) await agent.event('UserPromptSubmit', { prompt: 'Go on' });
    return Object.assign(agent, {
      async edit(name, old_string, new_string) {
        const input = { file_path: box.path(options.cwd ?? '.', name), old_string, new_string };
        await agent.before('Edit', input);
        box.write(input.file_path, box.read(input.file_path).replace(old_string, new_string));
        return agent.after('Edit', input);
      },
      /** The refusal of a command, which is not run; undefined if it would pass. */
      async refusalOf(command) {
        const answer = await agent.before('Bash', { command });
        if (answer.permissionDecision) return answer.permissionDecisionReason;
        await agent.after('Bash', { command });
      },
    });
  }

  function fallSilent({ id }, minutes) {
    const then = new Date(Date.now() - minutes * 60_000);
    amendAgent(box.guard().workspace, id, () => ({ lastSeen: then.toISOString() }));
  }
  return { box, join, fallSilent };
}

/** Two agents in mid-turn. Each has edited a tracked file and made a new one. */
export async function twoAgents(config) {
  const made = project(config);
  const [owner, caller] = [await made.join('owner'), await made.join('caller')];
  await owner.edit('src/a.ts', 'one', 'export const retries = 3;');
  await owner.write('src/draft.ts', 'export function backOff() {}\n');
  await caller.edit('src/b.ts', 'one', 'mine');
  await caller.write('src/mine.ts', 'mine\n');
  return { ...made, owner, caller };
}

/** All of these cases in the exhaustive suite, and every sixth in the brief one. */
export function sample(cases) {
  return cases.filter((_, index) => index % effort({ brief: 6, full: 1 }) === 0);
}
