import fs from 'node:fs';
import { expect, test } from 'vitest';
import { stateOf } from '../../src/agents/identity.js';
import { amendAgent, readAgent, readAgents } from '../../src/agents/presence.js';
import { listClaims } from '../../src/claims/operations.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

const STATE = '.session-guard/state';

async function started() {
  const box = scratch();
  const id = await box.start();
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  return { box, id, agent, workspace: box.guard().workspace };
}

test('processes that update one record at once lose none of the updates', async () => {
  const { box, agent, workspace } = await started();
  const { build } = await import('esbuild');
  const contents = `
    import { amendAgent } from './src/agents/presence.js';
    for (let turn = 0; turn < 150; turn++)
      amendAgent(${JSON.stringify(workspace)}, '${agent.id}', ({ count = 0 }) => ({ count: count + 1 }));`;
  const outfile = box.path('../count.cjs');
  const options = { bundle: true, platform: 'node', mainFields: ['module', 'main'], logLevel: 'error' };
  await build({ ...options, stdin: { contents, resolveDir: PACKAGE }, outfile });
  const results = await Promise.all([1, 2, 3].map(() => box.run('node', [outfile])));
  expect(results.map(({ stderr }) => stderr)).toEqual(['', '', '']);
  expect(readAgent(workspace, agent.id).count).toBe(450);
  expect(fs.statSync(box.path(STATE, 'presence', agent.id)).size).toBeLessThan(16 * 1024);
});

test('hooks of a new agent that run at once log one arrival', async () => {
  const { box, id } = await started();
  const helper = claudeAgent(box, { id: 'helper' });
  await Promise.all([1, 2, 3, 4].map(() => helper.before('Bash', { command: 'ls' })));
  expect(box.events(id, 'joined').filter(({ agent }) => agent === helper.id)).toHaveLength(1);
});

test('an update that was cut short leaves the one before it, and spoils no later one', async () => {
  const { box, agent, workspace } = await started();
  fs.appendFileSync(box.path(STATE, 'presence', agent.id), '\n{"id":"claude-main","host":"cla');
  expect(readAgent(workspace, agent.id)).toMatchObject({ host: 'claude', ended: false });
  amendAgent(workspace, agent.id, () => ({ turn: 'over' }));
  expect(readAgent(workspace, agent.id)).toMatchObject({ host: 'claude', turn: 'over' });
});

test('the agents of release 0.2 read the same before and after the first hook moves them', async () => {
  const box = scratch();
  const id = await box.start();
  const { workspace } = box.guard();
  const seen = new Date(Math.floor(Date.now() / 1000) * 1000 - 60_000);
  const at = seen.toISOString();
  const common = { host: 'claude', subagent: false, session: id, briefedOn: id, joinedAt: at };
  const spans = [{ session: 'session-20250101-000000-old', from: 1, to: 2 }];
  const files = {
    'agents/claude-busy': {
      ...common,
      id: 'claude-busy',
      ended: false,
      awaiting: { what: 'answer', since: at },
    },
    'agents/claude-gone': { ...common, id: 'claude-gone', ended: true, endedAt: at },
    'seen/claude-busy': '',
    'calls/claude-busy': `${box.root}\n`,
    'clients/claude-busy': { client: { stamp: '4321 99', recognised: true } },
    'paused-turns/claude-busy': { spans },
    'reminded/claude-busy': {},
  };
  for (const [name, content] of Object.entries(files))
    fs.utimesSync(box.write(`${STATE}/${name}`, content), seen, seen);
  const times = { claimedAt: at, expiresAt: new Date(Date.now() + 600_000).toISOString() };
  box.write(`${STATE}/claims.json`, {
    format: 1,
    claims: ['busy', 'gone'].map((name) => ({ glob: name, holder: `claude-${name}`, session: id, ...times })),
  });

  const before = readAgents(workspace);
  expect(before[0]).toMatchObject({
    lastSeen: at,
    client: { stamp: '4321 99' },
    command: { began: seen.getTime(), ended: undefined, cwd: box.root },
    pausedTurns: spans,
    reminded: true,
  });
  expect(before.map((agent) => stateOf(agent, new Date()))).toEqual(['waiting', 'left']);

  expect((await claudeAgent(box).write('busy/a.js')).refused).toContain('is claimed by');
  expect(readAgents(workspace).slice(0, 2)).toEqual(before);
  expect(listClaims(box.guard())).toMatchObject([{ holder: 'claude-busy' }]);
  // The shim of that release skips the guard only for an agent that has a file there.
  expect(box.exists(`${STATE}/agents`)).toBe(false);
});
