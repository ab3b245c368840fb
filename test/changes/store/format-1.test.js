// The fixtures are stores as format 1 wrote them. Never edit one: a later format must still open it whole.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { locateRecord } from '../../../src/changes/store/location.js';
import { followMoves } from '../../../src/changes/store/moves.js';
import { blame, changes, status, undo } from '../../../src/index.js';
import { PACKAGE, scratch } from '../../support/scratch.js';

const STORE = '.git/session-guard/.changes';

function withStore(fixture, saved = (text) => text) {
  const box = scratch({ git: true, config: {} });
  const frozen = JSON.parse(fs.readFileSync(`${PACKAGE}/test/fixtures/${fixture}.json`, 'utf8'));
  for (const [name, content] of Object.entries(frozen)) {
    const text = name.startsWith('log/') ? saved(content) : content;
    box.write(`${STORE}/${name}`, content.base64 ? Buffer.from(content.base64, 'base64') : text);
  }
  fs.mkdirSync(box.path(STORE, 'refs'));
  return box;
}

const SAVED = {
  'as written': (text) => text,
  'with a BOM and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with its last line cut short': (text) => `${text}{"id":"cut`,
};

test.each(Object.entries(SAVED))(
  'a store of format 1 lists, blames and undoes, its log %s',
  async (_, saved) => {
    const box = withStore('changes-format-1', saved);
    fs.chmodSync(box.write('b.txt', 'one\n2\nthree\nfour\n'), 0o644);
    fs.symlinkSync('b.txt', box.path('link'));
    const guard = box.guard({ now: () => new Date('2026-03-01T11:00:00Z') });

    const listed = changes(guard);
    expect(listed.map(({ agent, certainty, tool, prompt }) => [agent, certainty, tool, prompt])).toEqual([
      ['claude-ann', 'named', 'Edit', 'Number the lines'],
      ['codex-bob', 'observed', 'Bash', null],
      ['codex-bob', 'named', 'Edit', null],
      [null, 'outside', 'undo', null],
      [null, 'shared', null, null],
    ]);
    expect(changes(guard, { agent: 'lead' })).toHaveLength(2);
    expect(blame(guard, 'b.txt').map(({ agent }) => agent)).toEqual([null, 'claude-ann', null, null]);
    for (const { id } of listed.slice(0, 2)) await undo(guard, { change: id });
    expect(changes(guard)).toHaveLength(7);
    expect([box.read('a.txt'), box.exists('b.txt'), box.exists('link')]).toEqual([
      'one\ntwo\nthree\nfour\n',
      false,
      false,
    ]);
    expect([
      [...fs.readFileSync(box.path('data.bin'))],
      fs.statSync(box.path('data.bin')).mode & 0o777,
    ]).toEqual([[0, 1, 255], 0o600]);
  },
);

test("a store with an edit's hunks, a journal and a step that was held back opens whole", async () => {
  const box = withStore('changes-format-1-journal');
  fs.chmodSync(box.write('a.txt', 'one\n2\n2b\nthree\n'), 0o644);
  fs.chmodSync(box.write('b.txt', 'generated\n'), 0o644);
  const guard = box.guard({ now: () => new Date('2026-03-01T11:00:00Z') });

  expect(blame(guard, 'a.txt').map(({ agent }) => agent)).toEqual([null, 'ann', 'ann', null]);
  await undo(guard, { change: changes(guard)[0].id });
  const listed = changes(guard);
  expect(listed.map(({ agent, certainty }) => [agent, certainty])).toEqual([
    ['ann', 'named'],
    [null, 'shared'],
    [null, 'outside'],
  ]);
  await undo(guard, { change: listed[1].id });
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['one\ntwo\nthree\n', 'old\n']);
});

test('losses of format 1, in the record and in git, are listed with their ways back', async () => {
  const box = withStore('changes-format-1');
  const frozen = JSON.parse(fs.readFileSync(`${PACKAGE}/test/fixtures/losses-format-1.json`, 'utf8'));
  for (const [name, content] of Object.entries(frozen))
    box.write(name, content.base64 ? Buffer.from(content.base64, 'base64') : content);
  const { destroyed } = await status(box.guard({ now: () => new Date('2026-03-01T11:00:00Z') }));
  expect(destroyed).toMatchObject([
    { files: [{ path: 'idea.txt' }], undo: expect.stringMatching(/^git branch -- idea \w{40}$/) },
    { files: [{ path: 'data.bin', owner: 'claude-ann' }], undo: 'session-guard undo --change 8f2c00e3b6bd' },
  ]);
});

test('moves of format 1 lead a change to the present path of its worktree', () => {
  const box = withStore('changes-format-1');
  fs.copyFileSync(`${PACKAGE}/test/fixtures/moves-format-1.jsonl`, box.path(STORE, 'moves.jsonl'));
  const follow = followMoves(locateRecord({ root: box.root, checkout: box.root }, box.env));
  const madeAt = (at) => follow({ at, worktree: '/home/dev/app-login' }).worktree;
  expect([madeAt('2027-01-02T09:00:00.000Z'), madeAt('2027-01-02T10:00:00.000Z')]).toEqual([
    '/srv/login',
    '/home/dev/app-login',
  ]);
});
