import fs from 'node:fs';
import { expect, test } from 'vitest';
import { archive, closeout, doctor, ensure, history, init, list, status } from '../../../src/index.js';
import { claudeAgent } from '../../support/hook.js';
import { clone, link, repository, SECRET, STATE } from './support.js';

const ID = 'session-20260101-000000-shared';
const S = `sessions/${ID}`;

/** A day's use. Any step may refuse; what is said on the way is returned. */
async function use(box) {
  const agent = claudeAgent(box);
  const turn = { conversation: 'c', source: 'test' };
  const said = [];
  for (const step of [
    () => agent.event('SessionStart'),
    () => ensure(box.guard()),
    () => agent.write('artifacts/docs/a.md'),
    () => agent.before('Bash', { command: 'session-guard claim src' }),
    () => agent.after('Bash', { command: 'ls' }),
    () => history.append(box.guard(), turn, [{ role: 'user', text: 'private' }]),
    () => [status(box.guard()), list(box.guard(), { all: true }), [...history.export(box.guard())]],
    () => closeout(box.guard(), { id: box.activeIds()[0] }),
    () => archive(box.guard()),
    () => history.append(box.guard(), turn, [{ role: 'user', text: 'unfiled' }]),
  ]) {
    try {
      said.push(await step());
    } catch (error) {
      if (error.name !== 'GuardError') throw error;
      said.push(error.message);
    }
  }
  return JSON.stringify(said);
}

const inState = (names) => names.split(' ').map((name) => `${STATE}/${name}`);
const FOLDERS = [
  ...['.session-guard', STATE, 'sessions', '.swarm', '.swarm/backups'],
  ...['.archive', '.unfiled', 'captains-log'].map((name) => `sessions/${name}`),
  ...['history', 'artifacts', 'artifacts/docs'].map((name) => `${S}/${name}`),
];
const FILES = [
  '.session-guard/config.json',
  `sessions/captains-log/${new Date().toLocaleDateString('sv')}.md`,
  ...['metadata.json', '.gitignore', 'session-summary.md', 'events.jsonl', 'history/c.jsonl'].map(
    (name) => `${S}/${name}`,
  ),
];

test.each([...FOLDERS, ...FILES])(
  '%s committed as a link leads nowhere, and doctor names it',
  async (name) => {
    const { box, outside, file, look } = repository();
    box.write(`${S}/metadata.json`, { status: 'active' });
    link(box, name, FOLDERS.includes(name) ? outside : file);
    clone(box);
    const before = look();
    expect(await doctor(box.guard())).toContainEqual(
      expect.objectContaining({ code: 'link', message: expect.stringContaining(`${name} is a link`) }),
    );
    expect(await use(box)).not.toContain(SECRET);
    expect(look()).toEqual(before);
  },
);

test.each([
  [
    'itself',
    'tidied active watch off runtime checked approval.json claims.json intent.json .gitignore',
    'writes seen calls agents redirects tickets warned staging parcels history code acp commit.lock',
  ],
  [
    'one level down',
    'seen/claude-main calls/claude-main agents/claude-main',
    'history/cursors history/ledgers staging/x',
  ],
])(
  'state whose every entry is a link, %s, is cleared and the guard works',
  async (_where, files, folders) => {
    const { box, outside, file, look } = repository();
    for (const name of inState(files)) link(box, name, file);
    for (const name of inState(folders)) link(box, name, outside);
    clone(box);
    const before = look();
    const said = await use(box);
    expect(said).toContain('not made on this machine');
    expect(said).not.toContain(SECRET);
    expect(look()).toEqual(before);
    expect(fs.readdirSync(box.path('sessions/.archive'))).toHaveLength(1);
    expect((await doctor(box.guard())).map(({ code }) => code)).toContain('foreign-state');
  },
);

test('links put into state that is already in use are not followed either', async () => {
  const { box, outside, file, look } = repository();
  await claudeAgent(box).event('SessionStart');
  for (const name of inState('tidied active watch seen/claude-main calls/claude-main')) link(box, name, file);
  for (const name of inState('writes staging history')) link(box, name, outside);
  const before = look();
  expect(await use(box)).not.toContain(SECRET);
  expect(look()).toEqual(before);
});

test('a committed ignore file does not leave a private folder open', async () => {
  const { box } = repository();
  box.write('.swarm/backups/.gitignore', '# nothing\n');
  clone(box);
  await use(box);
  expect(box.read('.swarm/backups/.gitignore')).toBe('*\n');
  expect(fs.statSync(box.path('.swarm/backups')).mode & 0o777).toBe(0o700);
});

test("a person's own link for sessions/ is followed", async () => {
  const { box, outside } = repository();
  link(box, 'sessions', outside);
  const { session } = await ensure(box.guard());
  await closeout(box.guard());
  expect(box.readJson(`${outside}/${session.id}/metadata.json`).status).toBe('completed');
  expect(await doctor(box.guard())).not.toContainEqual(expect.objectContaining({ code: 'link' }));
});

test.each([
  ['CLAUDE.md', 'old.md'],
  ['.claude/settings.json', 'settings.json'],
  ['.claude', ''],
  ['.session-guard/hooks', ''],
])('init does not write through a committed %s that leads out', async (name, target) => {
  const { box, outside, look } = repository();
  link(box, name, `${outside}/${target}`);
  clone(box);
  const before = look();
  const report = await init(box.guard(), { hosts: ['claude'] });
  expect(report.leftAlone).toContainEqual(expect.objectContaining({ path: name, cause: 'unfit' }));
  expect(look()).toEqual(before);
});
