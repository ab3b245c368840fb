// pi and OpenClaw write the same records.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { captureHistory } from '../../../src/history/capture.js';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import { appendLines, messagesOf, openclawHeader, openclawLine } from '../../support/transcripts.js';

const NAME = '2026-03-04T10-00-00-000Z_c1.jsonl';

async function workspace() {
  const box = scratch();
  await box.start();
  const lines = [openclawHeader('c1', box.root), openclawLine('user', 'one')];
  const save = (name) => appendLines(`${box.home}/${name}`, ...lines);
  const said = () => messagesOf(box.guard()).map(({ conversation, text }) => `${conversation} ${text}`);
  const hook = (transcriptPath) =>
    captureHistory(box.guard(), {
      kind: 'turn-end',
      agent: { id: 'pi-c1', host: 'pi' },
      cwd: box.root,
      transcriptPath,
    });
  return { box, save, said, hook, sync: (...paths) => history.sync(box.guard(), paths) };
}

test.each([
  [`.pi/agent/sessions/--ws--/${NAME}`, 'pi'],
  ['.pi/agent/sessions/--ws--/renamed.jsonl', 'pi'],
  [`copies/${NAME}`, 'pi'],
  [`.openclaw/agents/main/sessions/${NAME}`, 'openclaw'],
  ['copies/c1.jsonl', 'openclaw'],
])('%s is taken for %s', async (name, source) => {
  const { save, said, sync } = await workspace();
  await sync(save(name));
  expect(said()).toEqual([`${source}-c1 one`]);
});

test.each([
  [`.pi/agent/sessions/--ws--/${NAME}`, {}],
  [`moved/sessions/--ws--/${NAME}`, { PI_CODING_AGENT_DIR: 'moved' }],
  [`moved/${NAME}`, { PI_CODING_AGENT_SESSION_DIR: 'moved' }],
])('%s is found with %j', async (name, moved) => {
  const { box, save, said } = await workspace();
  save(name);
  const env = Object.fromEntries(
    Object.entries(moved).map(([key, folder]) => [key, `${box.home}/${folder}`]),
  );
  await history.sync(box.guard({ env: { ...box.env, ...env } }));
  expect(said()).toEqual(['pi-c1 one']);
});

test("a file that pi's hook names is pi's, and stays so when it is imported without the state", async () => {
  const { box, save, said, sync, hook } = await workspace();
  const file = save('any-name.jsonl');
  await hook(file);
  fs.rmSync(box.path('.session-guard/state/history'), { recursive: true });
  await sync(file);
  expect(said()).toEqual(['pi-c1 one']);
});

test("a conversation that is recorded as OpenClaw's goes on under that name", async () => {
  const { save, said, sync, hook } = await workspace();
  await sync(save('c1.jsonl'));
  const file = save(`.pi/agent/sessions/--ws--/${NAME}`);
  await sync();
  await hook(appendLines(file, openclawLine('user', 'two')));
  expect(said()).toEqual(['openclaw-c1 one', 'openclaw-c1 two']);
});

test("a conversation that was forgotten as OpenClaw's does not come back as pi's", async () => {
  const { box, save, said, sync } = await workspace();
  await sync(save('c1.jsonl'));
  await history.forget(box.guard({ now: () => new Date(Date.now() + 1000) }), {
    conversation: 'openclaw-c1',
  });
  await sync(save(`.pi/agent/sessions/--ws--/${NAME}`));
  expect(said()).toEqual([]);
});

test("a skill's text is pi's, and the words after it are the person's", async () => {
  const { box, save, sync } = await workspace();
  const text = '<skill name="review" location="/s/SKILL.md">\nReview it.\n</skill>\n\nthe parser';
  await sync(appendLines(save(NAME), openclawLine('user', text)));
  const typed = messagesOf(box.guard()).filter(({ role }) => role === 'user');
  expect(typed.map((message) => message.text)).toEqual(['one', 'the parser']);
});

test('a command that the person ran is kept with its output, unless they hid it from the model', async () => {
  const { save, said, sync } = await workspace();
  const ran = (id, more) =>
    JSON.stringify({
      type: 'message',
      id,
      timestamp: new Date().toISOString(),
      message: { role: 'bashExecution', command: `cat ${id}`, output: 'two\n', exitCode: 0, ...more },
    });
  const file = save(`copies/${NAME}`);
  fs.appendFileSync(file, `${ran('shown')}\n${ran('hidden', { excludeFromContext: true })}\n`);
  await sync(file);
  expect(said()).toEqual(['pi-c1 one', 'pi-c1 !cat shown\ntwo\n']);
});
