import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../../support/scratch.js';
import { gemini } from '../rigs/gemini.js';
import { authorOf, expectOwnership, expectTheStory, guarded, play, ROGUE } from '../story.js';

describe('Gemini CLI', () => {
  test('keeps to the session', () => expectTheStory(gemini, { name: AWKWARD_NAME }));
  test('keeps to the session with no hook server', () => expectTheStory(gemini, { server: false }));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(gemini));

  test('has a redirected file edited and read by its first name, and briefs a subagent', async () => {
    const { box, id, artifacts } = await guarded(['gemini']);
    const file = `${ROGUE}/artifacts/plan.md`;
    const main = [
      gemini.write(file, 'A first draft\n'),
      gemini.edit(file, 'first', 'second'),
      () => {
        box.write(`${artifacts}/plan.md`, `${box.read(`${artifacts}/plan.md`)}Approved\n`);
        return gemini.read(file);
      },
      ...gemini.delegate('SCRIPT:sub'),
    ];
    const sub = [gemini.write(`${ROGUE}/artifacts/sub.md`, 'Found it\n'), gemini.report('Done')];
    const run = await play(gemini, box, { scripts: { main, sub } });

    expect(run.saw('main', 3)).toContain('A second draft\nApproved');
    expect(run.saw('sub', 0)).toContain(id);
    expect(box.events(id, 'joined')).toMatchObject([{ agent: authorOf(box, id, `${artifacts}/sub.md`) }]);
    expect(box.sessionIds()).toEqual([id]);
  });

  test('is guarded from a subfolder when wired for the user', async () => {
    const { box, id, artifacts } = await guarded(['gemini'], { user: true });
    box.write('sub/keep', '');
    const main = [gemini.write(`../${ROGUE}/artifacts/a.md`, 'a\n')];
    await play(gemini, box, { cwd: 'sub', args: ['--include-directories', box.root], scripts: { main } });

    expect(box.read(`${artifacts}/a.md`)).toBe('a\n');
    expect(box.sessionIds()).toEqual([id]);
  });
});
