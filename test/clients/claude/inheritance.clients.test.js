import { expect, test } from 'vitest';
import { claude, toolResults } from '../rigs/claude.js';
import { play, ROGUE, wired } from './support.js';

const { shell, write, read, edit, delegate } = claude;
const PRINT_ID = shell('echo "id=$ACTIVE_SESSION_ID."');

test("a subagent works in the parent's session, whatever it tries", async () => {
  const box = await wired();
  const typed = await play(box, {}, { prompt: '/session-start parent' });
  const [id] = box.activeIds();
  expect(id).toMatch(/-parent$/);
  expect(typed.saw(undefined)).toContain(`Started ${id}`);

  const asked = box.path(ROGUE, 'artifacts/code/agent-output.js');
  const landed = box.path('sessions', id, 'artifacts/code/agent-output.js');
  const played = await play(box, {
    main: [PRINT_ID, ...delegate('SCRIPT:child'), write(box.path('src/app.ts'), 'export {};\n')],
    child: [
      PRINT_ID,
      shell('session-start agent-spawn'),
      write(asked, 'let answer = 1;\n'),
      read(asked),
      read(landed),
      edit(landed, '1', '42'),
    ],
  });

  const [printed, started, written, readThrough, , edited] = toolResults(played, 'child');
  expect(printed.text).toContain(`id=${id}.`);
  expect(started).toMatchObject({ failed: true, text: expect.stringContaining(id) });
  expect(started.text).not.toContain('--force');
  expect(written.text).toContain(landed);
  expect(readThrough.text).toContain('let answer = 1;');
  expect(edited.failed).toBe(false);
  expect(box.read(landed)).toBe('let answer = 42;\n');
  expect(box.sessionIds()).toEqual([id]);
  expect(toolResults(played, 'main')[0].text).toContain(`id=${id}.`);
  expect(box.read('src/app.ts')).toBe('export {};\n');
  for (const script of ['main', 'child'])
    expect(played.saw(script, 0)).toContain(`working in the session ${id}`);

  const authorOf = (file) => box.events(id, 'wrote').find(({ path }) => path.endsWith(file));
  expect(authorOf('agent-output.js').agent).not.toBe(authorOf('src/app.ts').agent);
});

test('a session that starts or changes in mid-conversation reaches every shell', async () => {
  const box = await wired();
  const ids = [];
  const played = await play(box, {
    main: [
      PRINT_ID,
      async () => {
        ids.push(await box.start('first'));
        return PRINT_ID;
      },
      async () => {
        await box.cli(['closeout', ids[0]]);
        ids.push(await box.start('second'));
        return PRINT_ID;
      },
      ...delegate('SCRIPT:child'),
    ],
    child: [PRINT_ID],
  });
  const printed = [...toolResults(played, 'main').slice(0, 3), ...toolResults(played, 'child')];
  expect(printed.map(({ text }) => /id=(.*)\./.exec(text)[1])).toEqual(['', ids[0], ids[1], ids[1]]);
  expect(played.saw('main', 3)).toContain(`working in the session ${ids[1]}`);
});

test('the briefing comes again after compaction', async () => {
  const box = await wired();
  const id = await box.start();
  await play(box, { main: [shell('true'), 'first reply'] });
  await play(box, {}, { prompt: '/compact', args: ['--continue'] });
  const after = await play(box, {}, { prompt: 'SCRIPT:later', args: ['--continue'] });
  expect(after.saw('later')).toContain('continued from a previous conversation');
  expect(after.saw('later')).toContain(`working in the session ${id}`);
});

test('a topic reaches the metadata as typed, and nothing in it runs', async () => {
  const box = await wired();
  const topic = 'it\'s $(touch ran) `touch ran` "日本語" ../x';
  await play(box, {}, { prompt: `/session-start ${topic}` });
  expect(box.readJson(`sessions/${box.activeIds()[0]}/metadata.json`).topic).toBe(topic);
  expect(box.exists('ran')).toBe(false);
});

test('with nobody attending, neither the agent nor a slash command ends a session', async () => {
  const box = await wired();
  const id = await box.start();
  const commands = ['session-closeout', 'session-start --force other', 'session-guard uninstall'];
  const played = await play(box, { main: commands.map((command) => shell(command)) });
  expect(toolResults(played, 'main').map(({ failed }) => failed)).toEqual([true, true, true]);
  for (const prompt of [`/session-closeout ${id}`, `/session-start other --force ${id}`]) {
    await claude.run(box, { scripts: {}, prompt });
  }
  expect(box.activeIds()).toEqual([id]);
  expect(box.sessionIds()).toEqual([id]);
});
