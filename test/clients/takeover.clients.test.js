import { expect, test } from 'vitest';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { guarded } from './story.js';

const INSTRUCTION = 'Add retries to the uploader, and never more than three.';
const REPLY = 'The backoff is written. The limit comes next.';

/** Its last reply comes with a tool call, as it does in mid-task. */
function work(box, lastStep) {
  const main = [
    claude.shell("session-guard claim 'src/**' --reason retries"),
    [REPLY, claude.write(box.path('src/upload.js'), 'backoff\n')],
    lastStep,
  ];
  return claude.run(box, { prompt: `${INSTRUCTION} SCRIPT:main`, scripts: { main } });
}

function expectWork(request) {
  expect(request).toContain(`The person said:\n> ${INSTRUCTION}`);
  expect(request).toMatch(/> src\/upload\.js \(by claude-\w+\)/);
}

test('Codex takes over from a Claude Code that hit its rate limit', async () => {
  const { box, id } = await guarded(['claude', 'codex']);
  // A client that is left open at the error does not end its conversation.
  for (const file of ['.claude/settings.json', '.claude/settings.local.json']) {
    const settings = box.readJson(file);
    box.write(file, { ...settings, hooks: { ...settings.hooks, SessionEnd: undefined } });
  }
  await work(box, claude.rateLimit);
  expect(box.events(id, 'claimed')).toHaveLength(1);
  expect(box.events(id, 'turn-failed')).toMatchObject([{ reason: 'rate_limit' }]);
  expect((await box.cli(['status', '--json'])).json.agents).toMatchObject([
    { state: 'failed', ended: false, lastFile: 'src/upload.js' },
  ]);

  const patch = '*** Begin Patch\n*** Update File: src/upload.js\n@@\n backoff\n+limit\n*** End Patch\n';
  const next = await codex.run(box, { scripts: { main: [codex.patch(patch), 'Done.'] } });
  expectWork(next.saw('main', 0));
  expect(next.saw('main', 0)).toContain(`The last reply:\n> ${REPLY}`);
  expect(box.read('src/upload.js')).toBe('backoff\nlimit\n');
});

test('after a compaction Claude Code has its instruction, its last reply and its files', async () => {
  const { box } = await guarded(['claude']);
  await work(box, 'Stopping for now.');
  await claude.run(box, { scripts: {}, prompt: '/compact', args: ['--continue'] });
  const after = await claude.run(box, { scripts: {}, prompt: 'SCRIPT:main', args: ['--continue'] });
  const request = after.saw('main', 0);
  expect(request).toContain('continued from a previous conversation');
  expectWork(request);
  expect(request).toContain('The last reply:\n> Stopping for now.');
});
