import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { recordPresence } from '../../src/sessions/attendance.js';
import { show } from '../../src/sessions/queries.js';
import { makeMessy } from '../support/messy.js';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';
import { prepared } from './next-workspace.js';

/** Each question in turn, and an answer to it. */
const DIALOGUE = [
  ['Topic of the next session: ', 'ship it'],
  ['An empty line ends it.', 'The parser is done.'],
  ['> ', '  - mind the cache'],
  ['> ', ''],
  ['Promote into the project: ', '1'],
  ['to [lib/parse.js]: ', ''],
  ['Carry over to the next session: ', 'design.md'],
  ['[y/N]', 'y'],
];

async function converse(tty, dialogue) {
  for (const [question, answer] of dialogue) {
    await tty.waitFor(question);
    tty.type(`${answer}\n`);
  }
}

describe('on a terminal', () => {
  test('the wizard promotes, carries over, and links the sessions both ways', async () => {
    const { box, id, metadata } = await prepared();
    recordPresence(box.guard(), { id: 'reviewer', host: 'codex', subagent: true }, show(box.guard()).session);
    const tty = terminal(box, 'session-guard next');
    await converse(tty, DIALOGUE);
    expect((await tty.done).code).toBe(0);
    expect(tty.output()).toMatch(new RegExp(`${id}.*Live agents: 1 \\(reviewer\\).*write the docs`, 's'));

    const [successor, ...others] = box.activeIds();
    const handoff = 'The parser is done.\n  - mind the cache';
    expect(others).toEqual([]);
    expect(metadata(successor)).toMatchObject({ topic: 'ship it', previous_session: id });
    expect(metadata(successor).handoff).toBe(
      `${handoff}\nSee artifacts/notes/handoff.md: 1 open to-do item, 1 artifact carried over.`,
    );
    expect(metadata(id)).toMatchObject({
      status: 'completed',
      end_reason: 'handoff',
      next_session: successor,
    });
    expect(box.events(id, 'approved')).toHaveLength(1);
    expect(box.read('lib/parse.js')).toBe('parser');
    expect(box.events(successor, 'promoted')).toMatchObject([{ path: 'lib/parse.js' }]);
    expect(box.snapshot(`sessions/${successor}/artifacts`)).toEqual({
      'docs/design.md': 'design',
      'notes/handoff.md': `# Handoff from ${id}\n\n${handoff}\n\n### Carried over\n\n- \`docs/design.md\`\n\n### Still open\n\n- [ ] write the docs\n`,
    });
    expect(box.read(`sessions/${id}/artifacts/docs/design.md`)).toBe('design');
    expect(fs.readdirSync(box.path('.session-guard/state')).join()).not.toContain('.draft-');
  });

  test.each([
    ['Ctrl-C', '\x03', 130],
    ['Ctrl-D', '\x04', 1],
  ])('%s at any step changes nothing', async (_, key, code) => {
    const { box } = await prepared();
    const before = box.snapshot();
    for (const [step, [question]] of DIALOGUE.entries()) {
      const tty = terminal(box, 'session-guard next');
      await converse(tty, DIALOGUE.slice(0, step));
      await tty.waitFor(question);
      tty.type(key);
      expect((await tty.done).code).toBe(code);
      expect(box.snapshot()).toEqual(before);
    }
  });

  test('flags answer every question but the consent, whose default is No', async () => {
    const { box } = await prepared();
    const before = box.snapshot();
    const tty = terminal(box, 'session-guard next two --note n --promote lib/parse.js=x.js --carry docs');
    await converse(tty, [['[y/N]', '']]);
    expect((await tty.done).code).toBe(1);
    expect(tty.output()).toContain('Promote to x.js');
    expect(box.snapshot()).toEqual(before);
  });

  test('a wrong choice or a clash is asked again', async () => {
    const { box } = await prepared();
    box.write('lib/parse.js', 'mine');
    const tty = terminal(box, 'session-guard next two --note n');
    await converse(tty, [
      ['Promote into the project: ', '4'],
      ['run from 1 to 3', '1-2'],
      ['exists already', 'lib/parse.js'],
      ['exists already', 'lib/parse.js/inner.js'],
      ['is not a folder', 'lib/other.js'],
      ['to [docs/design.md]: ', 'lib/other.js'],
      ['would both need', ''],
      ['Carry over to the next session: ', 'all'],
      ['[y/N]', 'y'],
    ]);
    expect((await tty.done).code).toBe(0);
    expect(box.snapshot('lib')).toEqual({ 'parse.js': 'mine', 'other.js': 'parser' });
    expect(tty.output()).toContain('Carried over 3 artifacts');
  });

  test.each([
    [1, 'another took its place', (box) => box.start('other')],
    [7, 'another took its place', (box) => box.start('other')],
    [7, 'it was resumed', (box, id) => box.cli(['resume', id])],
    [7, 'none is active', () => {}],
  ])('the consent is void if the session ended at step %i and %s', async (step, _, meanwhile) => {
    const { box, id } = await prepared();
    const tty = terminal(box, 'session-guard next');
    await converse(tty, DIALOGUE.slice(0, step));
    await tty.waitFor(DIALOGUE[step][0]);
    await box.cli(['closeout', id]);
    await meanwhile(box, id);
    const before = box.snapshot();
    tty.type(
      DIALOGUE.slice(step)
        .map(([, answer]) => `${answer}\n`)
        .join(''),
    );
    expect((await tty.done).code).toBe(1);
    expect(tty.output()).toContain('changed in the meantime');
    expect(box.snapshot()).toEqual(before);
  });

  test('a copy that fails exits 1, with a command that makes it good', async () => {
    const { box } = await prepared();
    const fault = box.write('../fault.cjs', "require('fs').copyFileSync = () => { throw Error('Full.'); };");
    const line = 'session-guard next two --note n --promote "design.md=my design.md"';
    const tty = terminal(box, line, { env: { NODE_OPTIONS: `--require ${fault}` } });
    tty.type('\ny\n');
    expect((await tty.done).code).toBe(1);
    expect(box.activeIds()).toEqual([expect.stringMatching(/-two$/)]);
    await box.sh(/Not promoted: Full\..*To try again: (.*)/s.exec(tty.output())[1].split('\r')[0]);
    expect(box.read('my design.md')).toBe('design');
  });

  test('with several active, the refusal leads to the repair', async () => {
    const tty = terminal(makeMessy(scratch()), 'session-guard next');
    expect((await tty.done).code).toBe(1);
    expect(tty.output()).toContain('session-guard doctor');
    expect(tty.output()).not.toContain('--force');
  });

  test('an agent is refused unasked, and is shown no override', async () => {
    const { box, id } = await prepared();
    const tty = terminal(box, 'session-guard next two --note n', { env: { CLAUDECODE: '1' } });
    expect((await tty.done).code).toBe(1);
    expect(tty.output()).not.toMatch(/y\/N|--force|closeout/);
    expect(box.activeIds()).toEqual([id]);
  });
});
