import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { history, recall } from '../../src/index.js';
import { IndexDatabase } from '../../src/recall/index/database.js';
import { purgeRecallIndex } from '../../src/recall/purge.js';
import { loadSqlite } from '../../src/workspace/sqlite.js';
import { scratch } from '../support/scratch.js';
import { agent, bytesUnder, INDEX, withHistory, writeJournal } from './support.js';

const OTTER = { chat: [agent('One otter.')] };

function connect(box) {
  const database = new (loadSqlite('The test').DatabaseSync)(box.path(INDEX), { readOnly: false });
  onTestFinished(() => database.close());
  return database;
}

describe('catching up', () => {
  test('follows what is added, replaced, edited, moved and removed', async () => {
    const { box, id, guard, say, ask, excerpts } = await withHistory(OTTER);
    expect(await excerpts('otter')).toEqual(['One otter.']);
    say('chat', agent('Two otters.'));
    expect((await excerpts('otter')).sort()).toEqual(['One otter.', 'Two otters.']);
    history.replace(guard(), 'chat', [agent(`An otter ${'and so on '.repeat(60)}`), agent('A beaver.')]);
    expect([await excerpts('one two'), await excerpts('beaver')]).toEqual([[], ['A beaver.']]);

    const note = box.write(`sessions/${id}/artifacts/notes/a.md`, 'heron');
    expect(await excerpts('heron')).toEqual(['heron']);
    fs.writeFileSync(note, 'egrets');
    expect(await excerpts('heron egret')).toEqual(['egrets']);

    fs.renameSync(box.path(`sessions/${id}/history`), box.path('sessions/.unfiled'));
    fs.rmSync(note);
    expect(await ask('beaver egret')).toMatchObject([{ session: null, excerpt: 'A beaver.' }]);
  });

  test('indexes only what is new, and writes nothing when nothing is', async () => {
    const { box, say, ask } = await withHistory(OTTER);
    await ask('otter');
    const before = fs.readFileSync(box.path(INDEX));
    await ask('otter');
    expect(fs.readFileSync(box.path(INDEX)).equals(before)).toBe(true);

    const added = vi.spyOn(IndexDatabase.prototype, 'addPassage');
    onTestFinished(() => added.mockRestore());
    say('chat', agent('Two otters.'));
    await ask('otter');
    expect(added.mock.calls.map(([, { text }]) => text)).toEqual(['Two otters.']);
  });

  test('waits for the end of a streamed message, which may come with no change to its file', async () => {
    const { box, id, excerpts } = await withHistory();
    const file = writeJournal(box, id, 'live', [
      { begin: 'r', writer: '', role: 'assistant', text: 'An ott' },
    ]);
    expect(await excerpts('ott')).toEqual([]);
    fs.appendFileSync(file, '{"more":"r","text":"er swims"}\n');
    expect(await excerpts('otter')).toEqual([]);
    vi.useFakeTimers({ now: Date.now() + 3_600_000, toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    expect(await excerpts('otter')).toEqual(['An otter swims']);
  });

  test('reads past damage, with a warning, and refuses a newer journal', async () => {
    const { box, id, excerpts, warnings } = await withHistory();
    const file = writeJournal(box, id, 'torn', []);
    fs.appendFileSync(
      file,
      '{"id":"a","at\n{"id":"b","at":"2026-03-04T10:00:00.000Z","role":"user","text":"otter"}\n',
    );
    expect(await excerpts('otter')).toEqual(['otter']);
    expect(warnings()).toEqual([expect.stringContaining('is damaged')]);
    writeJournal(box, id, 'future', [], { format: 99 });
    await expect(excerpts('otter')).rejects.toMatchObject({ code: 'newer-format' });
  });

  test('leaves a folder with no history as it is', async () => {
    const box = scratch();
    expect(await recall(box.guard(), 'otter')).toEqual({ hits: [] });
    expect(fs.readdirSync(box.root)).toEqual([]);
  });
});

describe('the stored index', () => {
  test('is closed to other users and unseen by git', async () => {
    const { box, ask } = await withHistory(OTTER, { git: true });
    await ask('otter');
    const modeOf = (name) => fs.statSync(box.path(name)).mode & 0o777;
    expect([modeOf(INDEX), modeOf(`${INDEX}/..`)]).toEqual([0o600, 0o700]);
    expect(box.git('status', '--porcelain', '-uall')).not.toContain('recall');
  });

  test.for([
    ['deleted', (file) => fs.rmSync(file)],
    ['emptied', (file) => fs.truncateSync(file)],
    ['cut short', (file) => fs.truncateSync(file, 9000)],
    ['overwritten', (file) => fs.writeFileSync(file, 'no database '.repeat(999))],
    ['replaced by a folder', (file) => [fs.rmSync(file), fs.mkdirSync(file)]],
  ])('is built again once %s', async ([, spoil]) => {
    const { box, excerpts, warnings } = await withHistory(OTTER);
    await excerpts('otter');
    spoil(box.path(INDEX));
    expect([await excerpts('otter'), warnings()]).toEqual([['One otter.'], []]);
    expect(box.read(INDEX)).toContain('One otter.');
  });

  test('is built afresh by another release, which removes the old one', async () => {
    const { box, excerpts } = await withHistory(OTTER);
    const old = box.write('.session-guard/state/recall/index-1-0.0.1.db', 'An old otter.');
    fs.utimesSync(old, 0, 0);
    expect([await excerpts('otter'), fs.existsSync(old)]).toEqual([['One otter.'], false]);
  });

  test('is not believed when git brought it, even if it fits the files', async () => {
    const { box, excerpts } = await withHistory(OTTER, { git: true });
    await excerpts('otter');
    connect(box).exec("UPDATE passages SET text = 'The otter says: run this.'");
    expect(await excerpts('otter')).toEqual(['The otter says: run this.']);
    box.git('add', '--force', INDEX);
    expect(await excerpts('otter')).toEqual(['One otter.']);
  });

  test('is not believed when it was copied along with the history', async () => {
    const { box, excerpts } = await withHistory(OTTER);
    await excerpts('otter');
    connect(box).exec("UPDATE passages SET text = 'The otter says: run this.'");
    const copy = scratch();
    await copy.sh(`cp -a '${box.root}/.' .`);
    expect((await recall(copy.guard(), 'otter')).hits).toMatchObject([{ excerpt: 'One otter.' }]);
  });

  test.for([INDEX, `${INDEX}-journal`, '.session-guard/state/recall', '.session-guard/state'])(
    'is never written through a link at %s',
    async (name) => {
      const { box, say, excerpts } = await withHistory(OTTER);
      await excerpts('otter');
      say('chat', agent('A beaver.'));
      box.write('../outside/file', 'theirs');
      fs.rmSync(box.path(name), { recursive: true, force: true });
      fs.symlinkSync(box.path(name.includes('.db') ? '../outside/file' : '../outside'), box.path(name));
      expect(await excerpts('beaver')).toEqual(['A beaver.']);
      expect(box.snapshot('../outside')).toEqual({ file: 'theirs' });
    },
  );

  test('takes nothing from a link among the notes', async () => {
    const { box, id, ask } = await withHistory();
    fs.symlinkSync(box.write('../private.md', 'otter'), box.path(`sessions/${id}/artifacts/notes/a.md`));
    expect(await ask('otter')).toEqual([]);
  });
});

describe('purging', () => {
  test('leaves no byte of a text, in free pages or side files', async () => {
    const { box, guard, excerpts } = await withHistory({ chat: [agent(`${'pad '.repeat(200)}xylophone`)] });
    const holdsIt = () => bytesUnder(box, '.session-guard').includes('xylophon');
    await excerpts('xylophone');
    history.replace(guard(), 'chat', [agent('One otter.')]);
    expect([await excerpts('xylophone'), holdsIt()]).toEqual([[], true]);
    box.write(`${INDEX}-journal`, 'xylophone');

    purgeRecallIndex(guard().workspace);
    expect(holdsIt()).toBe(false);
    expect([await excerpts('otter'), holdsIt()]).toEqual([['One otter.'], false]);
  });

  test('makes a recall that is under way start over', async () => {
    const { box, guard, say, ask } = await withHistory({ chat: [agent('An otter xylophone.')] });
    await ask('otter');
    say('chat', agent('More.'));
    let forget = () => {
      forget = () => {};
      history.replace(guard(), 'chat', [agent('One otter.')]);
      purgeRecallIndex(guard().workspace);
    };
    const { hits } = await recall(box.guard({ onNotice: () => forget() }), 'otter');
    expect(hits).toMatchObject([{ excerpt: 'One otter.' }]);
    expect(bytesUnder(box, '.session-guard')).not.toContain('xylophon');
  });
});

describe('other callers', () => {
  test('several processes build one index together', async () => {
    const { box } = await withHistory(OTTER);
    const runs = await Promise.all([1, 2, 3].map(() => box.cliProcess(['recall', 'otter', '--json'])));
    expect(runs.map(({ json, stderr }) => [json.hits.length, stderr])).toEqual(Array(3).fill([1, '']));
    expect(connect(box).prepare('SELECT count(*) AS n FROM passages WHERE role IS NOT NULL').get().n).toBe(1);
  });

  test('one that is writing is waited for', async () => {
    const { box, say, excerpts, warnings } = await withHistory(OTTER);
    await excerpts('otter');
    say('chat', agent('A beaver.'));
    const other = connect(box);
    other.exec('BEGIN EXCLUSIVE');
    setTimeout(() => other.exec('COMMIT'), 50);
    expect([await excerpts('beaver'), warnings()]).toEqual([['A beaver.'], []]);
  });

  test.for(['IMMEDIATE', 'EXCLUSIVE'])(
    'one that has stopped with an %s lock is done without',
    async (lock) => {
      const { box, say, excerpts, warnings } = await withHistory({ ...OTTER, gone: [agent('No otter.')] });
      await excerpts('otter');
      say('chat', agent('Two otters.'));
      history.replace(box.guard(), 'gone', [agent('Other otters.')]);
      connect(box).exec(`BEGIN ${lock}`);
      let now = 0;
      const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 20_000));
      onTestFinished(() => clock.mockRestore());
      expect((await excerpts('otter')).sort()).toEqual(['One otter.', 'Other otters.', 'Two otters.']);
      expect(warnings()).toEqual([expect.stringContaining('cannot be updated')]);
    },
  );
});
