// Files that people and scripts edit behind the guard's back.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { pause } from '../../src/lifecycle/pause.js';
import { log } from '../../src/sessions/queries.js';
import { parseConfig } from '../../src/workspace/config/parse.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const edit = (agent, file_path, old_string, new_string) =>
  agent.before('Edit', { file_path, old_string, new_string });

test.each([
  [120, 'after the command'],
  [1001, 'at the next prompt'],
])('among %i sessions, an old one that a script reactivates is reported %s', async (count, when) => {
  const box = scratch({ config: { changes: false } });
  const name = (index) => `sessions/session-20250101-000000-old${index}/metadata.json`;
  for (let index = 0; index < count; index++) box.write(name(index), { status: 'completed' });
  await box.start();
  const agent = claudeAgent(box);
  box.write('revive.sh', `echo '{"status":"active"}' > ${name(0)}`);
  await agent.event('SessionStart');
  await new Promise((resume) => setTimeout(resume, 15));
  await agent.event('UserPromptSubmit');
  const { after } = await agent.bash('node -e "child_process.execSync(\'sh revive.sh\')"');
  const answer = when === 'after the command' ? after : await agent.event('UserPromptSubmit');
  expect(answer.systemMessage).toMatch(/now says active|2 sessions say they are active/);
});

test('a comment in the settings does not let an agent turn the hooks off, nor may it add the first', async () => {
  const box = scratch();
  await box.start();
  const hooks = JSON.stringify({ Stop: [{ hooks: [{ command: 'sh .session-guard/hooks/run.sh' }] }] });
  const agent = claudeAgent(box);
  const file = box.write('.claude/settings.json', `{\n// ours\n"model": "opus",\n"hooks": ${hooks}\n}`);
  expect(await edit(agent, file, '"opus"', '"sonnet"')).toEqual({});
  expect((await edit(agent, file, '"opus"', '"opus", "disableAllHooks": true')).permissionDecision).toBe(
    'deny',
  );
  box.write(file, `{\n"model": "opus",\n"hooks": ${hooks}\n}`);
  expect((await edit(agent, file, '"opus",', '"opus", // best')).permissionDecision).toBe('deny');
});

test('an agent may edit metadata that has a comment, but gains no right to resume by it', async () => {
  const box = scratch();
  const name = `sessions/${await box.start()}/metadata.json`;
  const file = box.write(name, `// kept by hand\n${box.read(name)}`);
  const agent = claudeAgent(box);
  const right = `"paused_by_agent": "${agent.id}", "topic"`;
  expect(await edit(agent, file, '"topic"', '"ticket": 7, "topic"')).toEqual({});
  expect((await edit(agent, file, '"topic"', right)).permissionDecision).toBe('deny');

  box.write(name, box.read(name).replace('"topic"', right));
  expect((await pause(box.guard(), { id: 'parent' })).session.metadata).not.toHaveProperty('paused_by_agent');
});

test('a bad value in the config takes its safer side, and leaves the other settings alone', () => {
  const warnings = [];
  const text = JSON.stringify({ idleTimeout: '8 hrs.', history: 'no', protect: 'yes', routing: 'strict' });
  expect(parseConfig(text, 'config.json', (warning) => warnings.push(warning), true)).toMatchObject({
    idleTimeout: Infinity,
    history: false,
    protect: true,
    routing: 'strict',
    changes: undefined,
  });
  expect(warnings).toHaveLength(3);
});

test.each([{ idleTimeout: '8 hrs.' }, { changes: { keep: 'a month' } }, '{"idleTimeout'])(
  'work is recorded and protected under the config %j',
  async (config) => {
    const box = scratch({ git: true });
    box.write('app.js', 'first\n');
    box.git('add', '.');
    box.git('commit', '--quiet', '--message=App');
    await box.start();
    box.write('.session-guard/config.json', config);
    const { before } = await claudeAgent(box, { conversation: 'a' }).write('app.js', 'second\n');
    expect(before.systemMessage).toContain('config.json');
    expect((await claudeAgent(box, { conversation: 'b' }).bash('git checkout app.js')).refused).toContain(
      'app.js',
    );
  },
);

test('an event whose time is no time counts as a damaged line', async () => {
  const box = scratch();
  const id = await box.start();
  fs.appendFileSync(box.path(`sessions/${id}/events.jsonl`), '{"at":"yesterday","type":"wrote"}\n');
  expect(log(box.guard())).toMatchObject({ damagedLines: 1, events: [{ type: 'started' }] });
});
