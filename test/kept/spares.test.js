// What a script's `git clean -fdx` takes from the guard's own folders.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { closeout } from '../../src/lifecycle/closeout.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';
import { ENV, runOffered, script } from './support.js';

const transcriptLine = (text, index) =>
  `${JSON.stringify({ type: 'user', uuid: `u${index}`, sessionId: 'main', timestamp: new Date().toISOString(), message: { role: 'user', content: text } })}\n`;

/** A closed session with its backup, an active one with a conversation, and a forgotten text. */
async function used() {
  const box = scratch({ git: true, config: {} });
  box.write('.gitignore', '.env\n');
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Guard');
  await box.start('earlier');
  await box.cli(['closeout']);
  const id = await box.start();
  box.write('.env', ENV);
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  const said = ['Count the otters', 'The key is walnut-harbour-77'];
  box.write(`${box.home}/.claude/projects/ws/main.jsonl`, said.map(transcriptLine).join(''));
  await agent.event('Stop');
  expect((await box.cli(['history', 'forget', 'walnut-harbour-77', '--yes'])).stderr).toBe('');
  return { box, id, agent };
}

test("conversations, backups, forget's markers and the active session survive a script's git clean", async () => {
  const { box, id, agent } = await used();
  expect(Object.values(box.snapshot(box.base)).join()).toContain('otters');
  expect(Object.values(box.snapshot('.git/session-guard')).join()).not.toContain('walnut');
  const records = () =>
    Object.entries({ ...box.snapshot('sessions'), ...box.snapshot('.swarm') }).filter(([name]) =>
      /history|forgotten|\.tar$|metadata/.test(name),
    );
  const before = records();
  expect(before.map(([name]) => name).join()).toMatch(/(?=.*history)(?=.*forgotten)(?=.*\.tar)/);
  const { systemMessage } = await script(box, agent, 'git clean -fdxq');
  expect(systemMessage).toContain('They were put back');
  expect(records()).toEqual(before);
  expect(fs.statSync(box.path('sessions', id, 'history')).mode & 0o077).toBe(0);
  expect([box.activeIds(), box.read('.session-guard/state/active')]).toEqual([[id], `${id}\n`]);
  await runOffered(box, systemMessage.slice(systemMessage.indexOf('A copy was kept')));
  expect(box.read('.env')).toBe(ENV);
});

test('what the person removes between calls stays removed, spare and all', async () => {
  const { box, agent } = await used();
  await script(box, agent, 'true');
  box.git('clean', '-fdxq');
  await script(box, agent, 'true');
  expect([box.sessionIds(), box.exists('.swarm')]).toEqual([[], false]);
  expect(Object.values(box.snapshot('.git/session-guard')).join()).not.toContain('otters');
});

test('a session that is archived during a command does not come back', async () => {
  const { box, id, agent } = await used();
  await agent.before('Bash', { command: 'make job' });
  await closeout(box.guard({ actor: { kind: 'person', via: 'terminal' } }), {
    archive: true,
  });
  await agent.after('Bash', { command: 'make job' });
  expect(box.exists(`sessions/${id}`)).toBe(false);
});

test("a script's removal of an old artifact is reported and can be undone, however many sessions there are", async () => {
  const box = scratch({ git: true, config: { history: false } });
  const folderOf = (index) => `sessions/session-20250101-${String(index).padStart(6, '0')}-old`;
  for (let index = 0; index < 120; index++)
    box.write(`${folderOf(index)}/artifacts/notes/plan.md`, `Plan ${index}\n`);
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  const plan = `${folderOf(7)}/artifacts/notes/plan.md`;
  await runOffered(box, (await script(box, agent, `rm ${plan}`)).systemMessage);
  expect(box.read(plan)).toBe('Plan 7\n');
  expect((await box.cli(['changes', '--json'])).json.changes).toHaveLength(2);
});
