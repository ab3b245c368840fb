import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { closeout, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { intercepting } from './intercept.js';

async function working() {
  const box = scratch();
  const { id, path: folder } = (await start(box.guard(), 'work')).session;
  box.write(`${folder}/artifacts/code/a.js`, 'first draft');
  const stored = (name) =>
    execFileSync('tar', ['-xOf', box.path(`.swarm/backups/${id}.tar`), `${id}/${name}`], {
      encoding: 'utf8',
    });
  return { box, id, folder, stored, backups: () => fs.readdirSync(box.path('.swarm/backups')).sort() };
}

/** A guard that calls `act` once, when the backup has been written and is being read back. */
function whileVerifying(box, act) {
  let acted = false;
  const onNotice = ({ message }) => {
    if (acted || !message.startsWith('Verifying')) return;
    acted = true;
    act();
  };
  return box.guard({ onNotice });
}

test('it reports progress, stores links as links, and passes over a FIFO', async () => {
  const { box, id, folder } = await working();
  fs.symlinkSync(box.home, `${folder}/artifacts/home`);
  execFileSync('mkfifo', [`${folder}/artifacts/pipe`]);
  const notices = [];
  const { backup } = await closeout(box.guard({ onNotice: (notice) => notices.push(notice) }));

  expect(notices.slice(0, 4)).toEqual(
    [1, 2, 3, 4].map((done) => ({ kind: 'progress', message: 'Backing up', done, total: 4 })),
  );
  expect(box.readJson(backup)).toMatchObject({
    artifacts: ['code/a.js', 'home'],
    skipped: ['artifacts/pipe'],
  });
  expect((await box.sh(`tar -tvf .swarm/backups/${id}.tar`)).stdout).toContain(
    `artifacts/home -> ${box.home}`,
  );
});

test('what is written during the backup is added to it', async () => {
  const { box, folder, stored } = await working();
  await closeout(
    whileVerifying(box, () => {
      box.write(`${folder}/artifacts/code/late.js`, 'late');
      box.write(`${folder}/artifacts/code/a.js`, 'second draft');
    }),
  );
  expect([stored('artifacts/code/late.js'), stored('artifacts/code/a.js')]).toEqual([
    'late',
    'first draftsecond draft',
  ]);
});

test('a backup that reads back wrong leaves the session active, and nothing behind', async () => {
  const { box, id, backups } = await working();
  const corrupt = ({ name, args }, proceed) => {
    if (name === 'writeSync' && args[1].includes('first draft')) args[1].fill('x');
    return proceed();
  };
  await expect(intercepting(box.root, corrupt, () => closeout(box.guard()))).rejects.toThrow(
    'did not read back',
  );
  expect([box.activeIds(), backups()]).toEqual([[id], ['.gitignore']]);
});

test('a session never ends on a draft that has been cleared away', async () => {
  const { box, id } = await working();
  const clear = (call, proceed) => {
    if (call.name === 'mkdirSync' && call.file.includes('staging/'))
      execFileSync('sh', ['-c', 'rm .swarm/backups/.draft-*.tar'], { cwd: box.root });
    return proceed();
  };
  await expect(intercepting(box.root, clear, () => closeout(box.guard()))).rejects.toThrow('was removed');
  expect(box.activeIds()).toEqual([id]);
});

test('the loser of two closeouts finds the session ended, and there is one backup', async () => {
  const { box, id, backups } = await working();
  const rival = () => execFileSync('session-closeout', { cwd: box.root, env: box.env });
  expect((await closeout(whileVerifying(box, rival))).ended).toBe(false);
  expect(backups()).toEqual(['.gitignore', `${id}.json`, `${id}.tar`]);
});

test.each([
  ["a file in place of the log's folder", (box) => box.write('sessions/captains-log', 'x')],
  [
    'a summary that links to a start-up file',
    (box, folder) => {
      fs.rmSync(`${folder}/session-summary.md`);
      fs.symlinkSync(box.write(`${box.home}/.profile`, ''), `${folder}/session-summary.md`);
    },
  ],
])('%s is refused before the commit, and blocks no other command', async (_obstacle, place) => {
  const { box, id, folder } = await working();
  place(box, folder);
  await expect(closeout(box.guard())).rejects.toThrow('so nothing was changed');
  expect([box.activeIds(), box.exists('.session-guard/state/intent.json')]).toEqual([[id], false]);
});
