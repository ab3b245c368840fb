import { expect, test } from 'vitest';
import { claude, toolResults } from '../rigs/claude.js';
import { interactive, wired } from './support.js';

const { shell, delegate } = claude;

test("a person's forced start and closeout", async () => {
  const box = await wired();
  const person = await interactive(box, { main: [shell('echo "id=$ACTIVE_SESSION_ID."'), 'Printed it.'] });
  await person.types('/session-start first');
  await person.sees('Started session-');
  const [first] = box.activeIds();

  await person.types('/session-start second');
  await person.sees('A session is already active');
  await person.types('/session-start second --force');
  await person.sees(`--force ${first}`);
  expect(box.sessionIds()).toEqual([first]);

  await person.types(`/session-start second --force ${first}`);
  await person.sees(`Completed ${first}`);
  const [second] = box.activeIds();
  expect(second).toMatch(/-second$/);
  expect(box.readJson(`sessions/${first}/metadata.json`).status).toBe('completed');

  await person.types('SCRIPT:main');
  await person.sees('Printed it.');
  expect(toolResults(person, 'main')[0].text).toContain(`id=${second}.`);

  await person.types('/session-closeout');
  await person.sees(`Completed ${second}`);
  expect(box.activeIds()).toEqual([]);
  expect(box.exists(`.swarm/backups/${second}.json`)).toBe(true);

  await person.types(`/session-resume ${first}`);
  await person.sees(`Resumed ${first}`);
  expect(box.activeIds()).toEqual([first]);
  await person.quits();
});

test("an agent's closeout waits for the person's answer in the dialog", async () => {
  const box = await wired();
  const id = await box.start();
  const person = await interactive(box, {
    declined: [shell('session-closeout')],
    approved: [shell('session-closeout'), 'Closed it.'],
  });
  await person.types('SCRIPT:declined');
  await person.sees('2. No', id);
  await person.chooses('2. No');
  await person.sees('Interrupted');
  expect(box.activeIds()).toEqual([id]);

  await person.types('SCRIPT:approved');
  await person.chooses('1. Yes');
  await person.sees('Closed it.');
  expect(box.readJson(`sessions/${id}/metadata.json`).status).toBe('completed');
  expect(box.events(id, 'approved')).toHaveLength(1);
  await person.quits();
});

test('history holds what was said before and after /clear, and by a subagent', async () => {
  const box = await wired();
  await box.start();
  const person = await interactive(box, {
    before: ['The password policy needs a walrus.'],
    after: [...delegate('SCRIPT:child'), 'The reply after clearing names a narwhal.'],
    child: ['The subagent found a pelican.'],
  });
  await person.types('SCRIPT:before ask about an aardvark');
  await person.sees('walrus');
  await person.types('/clear');
  await person.until((shown) => !shown.includes('walrus'));
  await person.types('SCRIPT:after');
  await person.sees('narwhal');
  await person.until((shown) => /helper.*(finished|completed)/.test(shown));
  await person.quits();
  for (const word of ['aardvark', 'walrus', 'pelican', 'narwhal']) {
    expect(await box.cli(['history', 'search', word])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(word),
    });
  }
});
