import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../../support/scratch.js';
import { qwen } from '../rigs/qwen.js';
import {
  expectASubagent,
  expectHistory,
  expectOwnership,
  expectTheStory,
  guarded,
  play,
  ROGUE,
} from '../story.js';

async function conversationIn(box) {
  const { stdout } = await box.cli(['history', 'export', '--format', 'jsonl']);
  const messages = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return messages.map(({ role, kind, tool, text }) => (kind ? `${kind} ${tool}` : `${role}: ${text}`));
}

describe('Qwen Code', () => {
  test('keeps to the session', () => expectTheStory(qwen, { name: AWKWARD_NAME }));
  test('keeps to the session with no hook server', () => expectTheStory(qwen, { server: false }));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(qwen));

  test('keeps a subagent in the session, and briefs it after its first call', async () => {
    const run = await expectASubagent(qwen, { briefedAfter: 1, reportsEnd: false });
    const briefing = run.saw('main', 0).match(/SessionStart additional context:\n(.+)/)[1];
    expect(run.saw('sub', 0)).toContain('<!-- session-guard');
    expect([0, 1, -1].map((index) => run.saw('sub', index).split(briefing).length - 1)).toEqual([0, 1, 1]);
  });

  test('wired for the user and launched in a subfolder, is led to a moved file and recorded whole', async () => {
    const { box, id, artifacts } = await guarded(['qwen'], { user: true });
    const [asked, real] = [`${ROGUE}/artifacts/plan.md`, `${artifacts}/plan.md`];
    const main = [
      qwen.write(asked, 'A first draft\n'),
      qwen.read(asked),
      qwen.edit(asked, 'first', 'second'),
      qwen.read(real),
      qwen.edit(real, 'first', 'second'),
      { name: 'tool_call', args: { name: 'monitor', arguments: { command: `rm -r ../sessions/${id}` } } },
      'The heron has landed.',
    ];
    const run = await play(qwen, box, { cwd: 'src', scripts: { main } });

    expect(run.saw('main', 3).split(`that file is at ${box.path(real)}.`)).toHaveLength(3);
    expect([box.read(real), box.exists(ROGUE)]).toEqual(['A second draft\n', false]);
    expect(box.events(id, 'refused'), run.saw('main').slice(-1000)).toMatchObject([
      { reason: 'remove-session' },
    ]);

    await expectHistory(box, 'The heron has landed.');
    const recorded = await conversationIn(box);
    expect(recorded).toEqual([
      'user: SCRIPT:main',
      ...main.slice(0, -1).flatMap(({ name }) => [`tool-call ${name}`, `tool-result ${name}`]),
      'assistant: The heron has landed.',
    ]);
    fs.rmSync(box.path(`sessions/${id}/history`), { recursive: true });
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    expect((await box.cli(['history', 'sync'])).code).toBe(0);
    expect(await conversationIn(box)).toEqual(recorded);
  });
});
