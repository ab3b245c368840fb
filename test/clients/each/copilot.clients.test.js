import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../../support/scratch.js';
import { copilot, copilotWithPatches } from '../rigs/copilot.js';
import {
  departures,
  expectASubagent,
  expectOwnership,
  expectTheStory,
  guarded,
  play,
  ROGUE,
} from '../story.js';

describe('Copilot CLI', () => {
  test('keeps to the session with create', () => expectTheStory(copilot, { name: AWKWARD_NAME }));
  test('keeps to the session with apply_patch, wired for the user, with no hook server', () =>
    expectTheStory(copilotWithPatches, { user: true, server: false }));
  test('keeps a subagent in the session', () => expectASubagent(copilot));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(copilot));

  test.each([[['claude']], [['claude', 'copilot']]])(
    'wired for %j, acts once on each event',
    async (hosts) => {
      const { box, id, artifacts } = await guarded(hosts);
      const file = box.path(`${ROGUE}/artifacts/new/plan.md`);
      const main = [
        copilot.write(file, 'A first draft\n'),
        copilot.edit(file, 'first', 'second'),
        copilot.read(file),
        copilot.shell(`rm -r sessions/${id}`),
      ];
      const run = await play(copilot, box, { scripts: { main } });

      expect(run.saw('main', 0).split(`${id}/artifacts`)).toHaveLength(2);
      expect(run.saw('main', 3)).toContain('A second draft');
      expect(box.read(`${artifacts}/new/plan.md`)).toBe('A second draft\n');
      await departures(box, id, 1);
      for (const type of ['joined', 'refused']) expect(box.events(id, type), type).toHaveLength(1);
    },
  );

  test("in an untrusted folder, is guarded by the user's hooks although the project has its own", async () => {
    const { box, id } = await guarded(['copilot']);
    const run = () => play(copilot, box, { trusted: false, scripts: { main: [] } });
    expect((await run()).saw('main', 0)).not.toContain(id);
    await box.cli(['init', '--user', '--host', 'copilot']);
    expect((await run()).saw('main', 0)).toContain(id);
  });

  test('is briefed once, on the session then active, when its first prompt overtakes its start', async () => {
    const { box, id } = await guarded(['copilot']);
    // Runs before our hook and holds the start back. The client sends the prompt all the same.
    box.write('.github/hooks/z.json', {
      version: 1,
      hooks: {
        SessionStart: [
          { type: 'command', bash: 'touch started; while [ ! -e switched ]; do sleep 0.1; done' },
        ],
      },
    });
    const running = play(copilot, box, { scripts: { main: [] } });
    await expect.poll(() => box.exists('started'), { timeout: 120_000 }).toBe(true);
    await box.cli(['closeout', id]);
    const next = await box.start('second');
    box.write('switched', '');
    const seen = (await running).saw('main', 0);
    expect(seen).not.toContain(id);
    expect(seen.split(`${next}/artifacts`)).toHaveLength(2);
  });
});
