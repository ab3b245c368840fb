import { expect, test } from 'vitest';
import { status } from '../../src/index.js';
import { interactive } from './claude/support.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { eventually, expectHistory, guarded } from './story.js';

const INSTRUCTION = 'Add retries to the uploader, and never more than three.';
const PROMPT = `${INSTRUCTION} SCRIPT:main`;
const REPLY = 'The backoff is written. The limit comes next.';

/** Its last reply comes with a tool call, as it does in mid-task. */
function work(box, lastStep) {
  return [
    claude.shell("session-guard claim 'src/**' --reason retries"),
    [REPLY, claude.write(box.path('src/upload.js'), 'backoff\n')],
    lastStep,
  ];
}

function expectWork(request) {
  expect(request).toContain(`The person said:\n> ${INSTRUCTION}`);
  expect(request).toMatch(/> src\/upload\.js \(by claude-\w+\)/);
}

test('Codex takes over from a Claude Code that hit its rate limit', async () => {
  const { box, id } = await guarded(['claude', 'codex']);
  await box.cli(['init', '--share-conversations']);
  // It stays open at the error, so its conversation has not ended.
  const person = await interactive(box, { main: work(box, claude.rateLimit) });
  await person.types(PROMPT);
  await person.sees('Slow down');
  // The client does not wait for this hook, which saves the conversation after it has logged the failure.
  await eventually(() => expect(box.events(id, 'turn-failed')).toMatchObject([{ reason: 'rate_limit' }]));
  await expectHistory(box, INSTRUCTION, REPLY);
  expect(box.events(id, 'claimed')).toHaveLength(1);
  expect((await box.cli(['status', '--json'])).json.agents).toMatchObject([
    { state: 'failed', ended: false, lastFile: 'src/upload.js' },
  ]);

  const patch = '*** Begin Patch\n*** Update File: src/upload.js\n@@\n backoff\n+limit\n*** End Patch\n';
  const next = await codex.run(box, { scripts: { main: [codex.patch(patch), 'Done.'] } });
  expectWork(next.saw('main', 0));
  expect(next.saw('main', 0)).toContain(`The last reply:\n> ${REPLY}`);
  expect(box.read('src/upload.js')).toBe('backoff\nlimit\n');
  await person.quits();
});

test('Codex takes over from a headless Claude Code that exits at its rate limit, without its words until the person agrees', async () => {
  const { box } = await guarded(['claude', 'codex']);
  const failed = await claude.run(box, { prompt: PROMPT, scripts: { main: work(box, claude.rateLimit) } });
  expect(failed.code).not.toBe(0);
  const next = await codex.run(box, { scripts: { main: [codex.write('src/upload.js', 'mine\n'), 'Done.'] } });
  expect(next.saw('main', 0)).toMatch(/> src\/upload\.js \(by claude-\w+\)/);
  expect(next.saw('main', 0)).toContain('The last conversation is left out');
  for (const words of [INSTRUCTION, REPLY]) expect(next.saw('main', 0)).not.toContain(words);
  expect(box.read('src/upload.js')).toBe('mine\n');
});

test('after a compaction Claude Code has its instruction, its last reply and its files', async () => {
  const { box } = await guarded(['claude']);
  await claude.run(box, { prompt: PROMPT, scripts: { main: work(box, 'Stopping for now.') } });
  await claude.run(box, { scripts: {}, prompt: '/compact', args: ['--continue'] });
  const after = await claude.run(box, { scripts: {}, prompt: 'SCRIPT:main', args: ['--continue'] });
  const request = after.saw('main', 0);
  expect(request).toContain('continued from a previous conversation');
  expectWork(request);
  expect(request).toContain('The last reply:\n> Stopping for now.');
});

test('status shows that Claude Code waits in a dialog, until it is answered', async () => {
  const { box } = await guarded(['claude']);
  const state = () => status(box.guard()).agents[0]?.state;
  const person = await interactive(box, { main: [claude.shell('session-closeout')] });
  await person.types('SCRIPT:main');
  await person.sees('2. No');
  await eventually(() => expect(state()).toBe('waiting'));
  await person.chooses('2. No');
  await person.sees('Interrupted');
  await eventually(() => expect(state()).toBe('idle'));
  await person.quits();
});
