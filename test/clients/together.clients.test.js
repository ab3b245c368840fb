import { expect, test } from 'vitest';
import { claude } from './rigs/claude.js';
import { codexInCodeMode } from './rigs/codex.js';
import { gemini } from './rigs/gemini.js';
import { opencode } from './rigs/opencode.js';
import { authorOf, expectHistory, guarded, play, ROGUE } from './story.js';

const CLIENTS = [claude, codexInCodeMode, gemini, opencode];
const NAMES = CLIENTS.map(({ name }) => name);

/** Holds each model's step until all have been asked, so that the calls overlap however slowly a client starts. */
function barrier() {
  const waiting = [];
  return (step) => () =>
    new Promise((resolve) => {
      if (waiting.push(() => resolve(step)) < CLIENTS.length) return;
      for (const release of waiting) release();
    });
}

test('four clients at once end with one session that credits each with its artifact', async () => {
  const { box, id, artifacts } = await guarded(NAMES);
  const [starting, writing, clashing] = [barrier(), barrier(), barrier()];
  await Promise.all(
    CLIENTS.map((client) => {
      const { name } = client;
      const main = [
        starting(client.shell(`session-start ${name}`)),
        writing(client.write(box.path(`${ROGUE}-${name}/artifacts/docs/${name}.md`), `By ${name}\n`)),
        clashing(client.write(box.path(`${ROGUE}/artifacts/notes/shared.md`), `By ${name}\n`)),
        `Farewell from ${name}.`,
      ];
      return play(client, box, { prompt: `Greetings to ${name} SCRIPT:main`, scripts: { main } });
    }),
  );

  expect([box.sessionIds(), box.activeIds()]).toEqual([[id], [id]]);
  for (const name of NAMES) {
    expect(box.read(`${artifacts}/docs/${name}.md`)).toBe(`By ${name}\n`);
    expect(authorOf(box, id, `${artifacts}/docs/${name}.md`)).toMatch(`${name}-`);
    await expectHistory(box, `Greetings to ${name}`, `Farewell from ${name}.`);
  }
  const kept = Object.values(box.snapshot(`${artifacts}/notes`)).sort();
  expect(kept, 'four writes to one path are all kept').toEqual(NAMES.map((name) => `By ${name}\n`));
  expect(
    box
      .events(id, 'joined')
      .map(({ host }) => host)
      .sort(),
  ).toEqual(NAMES);
});
