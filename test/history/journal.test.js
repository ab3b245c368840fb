import fs from 'node:fs';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { listJournals } from '../../src/history/journal/files.js';
import { LiveJournal } from '../../src/history/journal/live.js';
import { readJournal } from '../../src/history/journal/reader.js';
import { closeout, history, resume, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { messagesOf, textsOf, textsOnDisk } from '../support/transcripts.js';

const user = (text, more) => ({ role: 'user', text, ...more });
const reply = (text) => ({ role: 'assistant', text });
const INFO = { conversation: 'chat', source: 'test' };
const noSpace = () => Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });

async function withChat(...texts) {
  const box = scratch({ git: true });
  const notices = [];
  const guard = box.guard({ onNotice: ({ message }) => notices.push(message) });
  const { session } = await start(guard, 'talk');
  history.append(
    guard,
    'chat',
    texts.map((text) => user(text)),
  );
  return { box, guard, notices, id: session.id, file: `${session.path}/history/chat.jsonl` };
}

afterEach(() => vi.restoreAllMocks());

describe('saving', () => {
  test('is private, unseen by git, and shows in the log', async () => {
    const { box, guard, id, file } = await withChat('one', 'two');
    expect(history.load(guard, 'chat').messages).toMatchObject([
      { text: 'one', session: id },
      { text: 'two' },
    ]);

    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
    expect(fs.statSync(box.path(`sessions/${id}/history`)).mode & 0o777).toBe(0o700);
    expect(box.git('status', '--porcelain', '--untracked-files=all')).not.toContain('history');
    expect(box.events(id).slice(1)).toMatchObject([
      { type: 'history-created', conversation: 'chat' },
      { type: 'history-saved', count: 2 },
      { type: 'history-loaded', count: 2 },
    ]);
  });

  const cycle = user('x');
  cycle.self = cycle;
  test.each([
    ['a cycle', cycle],
    ['a BigInt', user('x', { tokens: 1n })],
    ['an unknown role', { role: 'robot', text: 'x' }],
    ['no text', { role: 'user' }],
    ['a bad time', user('x', { at: 'soon' })],
  ])('%s changes nothing', async (_, bad) => {
    const { box, guard } = await withChat('one');
    const before = box.snapshot();
    for (const save of [history.append, history.replace]) {
      expect(() => save(guard, 'chat', [user('fine'), bad])).toThrow(/cannot be saved/);
    }
    expect(box.snapshot()).toEqual(before);
  });

  test.each(['append', 'replace'])(
    'a disk that fills at any step of %s loses no turn, and says so',
    async (operation) => {
      const batch = [user('new one', { id: 'a' }), user('new two', { id: 'b' })];
      const after = [...(operation === 'append' ? ['old'] : []), 'new one', 'new two'];
      for (let failAt = 1, failed = true; failed; failAt++) {
        const { guard, notices } = await withChat('old');
        let steps = 0;
        for (const name of ['writeFileSync', 'renameSync', 'fsyncSync', 'fdatasyncSync']) {
          const real = fs[name];
          vi.spyOn(fs, name).mockImplementation((target, data, ...rest) => {
            if (++steps !== failAt) return real(target, data, ...rest);
            if (name === 'writeFileSync') real(target, data.slice(0, data.length * 0.7), ...rest);
            throw noSpace();
          });
        }
        try {
          history[operation](guard, 'chat', batch);
        } catch (error) {
          expect(error).toMatchObject({ code: 'io', facts: { errno: 'ENOSPC' } });
          notices.push(error.message);
        }
        vi.restoreAllMocks();
        failed = steps >= failAt;
        expect(notices.some((notice) => notice.includes('ENOSPC'))).toBe(failed);
        if (operation === 'append') expect(textsOf(guard)[0]).toBe('old');
        else expect([['old'], after]).toContainEqual(textsOf(guard));

        history[operation](guard, 'chat', batch);
        expect(textsOf(guard)).toEqual(after);
      }
    },
  );

  test('an id is added once, also after state/ is deleted and the session is archived', async () => {
    const { box, guard } = await withChat();
    expect(history.append(guard, 'chat', [user('a', { id: '1' }), user('a', { id: '1' })])).toBe(1);
    await closeout(guard, undefined, { archive: true });
    await start(guard, 'next');
    expect(history.append(guard, 'chat', user('a', { id: '1' }))).toBe(0);
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    expect(history.append(guard, 'chat', [user('a', { id: '1' }), user('b', { id: '2' })])).toBe(1);
    expect(textsOnDisk(box).sort()).toEqual(['a', 'b']);
  });

  test('"history": false records nothing', async () => {
    const box = scratch({ config: { history: false } });
    const live = new LiveJournal(box.guard(), INFO);
    live.create();
    live.stream(reply('a'));
    live.endTurn();
    expect(history.append(box.guard(), 'chat', user('a'))).toBe(0);
    expect(box.exists('sessions')).toBe(false);
  });

  test('any text will do as an id, and stays in the folder', async () => {
    const { box, guard, id } = await withChat();
    const ids = ['../../x', 'a/b', 'a_b', '.', 'é'.repeat(500), 'CON\0'];
    for (const conversation of ids) history.append(guard, conversation, user(conversation));
    for (const conversation of ids)
      expect(history.load(guard, conversation).messages).toMatchObject([{ text: conversation }]);
    expect(fs.readdirSync(box.path(`sessions/${id}/history`))).toHaveLength(ids.length + 1);
  });

  test('a merged file is known by its header, and is not taken for another conversation', async () => {
    const { guard, file } = await withChat('merged');
    fs.renameSync(file, file.replace('chat', 'chat-2'));
    history.append(guard, 'chat-2', user('other'));
    history.append(guard, 'chat', user('later'));
    expect(textsOf(guard, { conversation: 'chat' })).toEqual(['merged', 'later']);
    expect(textsOf(guard, { conversation: 'chat-2' })).toEqual(['other']);
  });
});

describe('filing', () => {
  test('a turn goes to the session that was active when it was said', async () => {
    const box = scratch();
    const at = (hour) => `2026-03-04T${hour}:00:00.000Z`;
    const then = (hour) => box.guard({ now: () => new Date(at(hour)) });
    const { session: first } = await start(then('02'), 'first');
    await closeout(then('04'));
    const { session: second } = await start(then('06'), 'second');
    await closeout(then('08'), undefined, { archive: true });
    await resume(then('10'), first.id);

    const hours = ['01', '03', '05', '07', '09', '11'];
    history.append(
      then('12'),
      'chat',
      hours.map((hour) => user(hour, { at: at(hour) })),
    );
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    const homes = [null, first.id, null, second.id, null, first.id];
    expect(messagesOf(then('12'))).toMatchObject(
      hours.map((text, index) => ({ text, session: homes[index] })),
    );
    expect(box.read('sessions/.unfiled/.gitignore')).toBe('*\n');
  });

  test('a replace leaves what an earlier session holds, and does not copy it', async () => {
    const { box, guard } = await withChat('early');
    await closeout(guard);
    await start(guard, 'next');
    history.append(guard, 'chat', user('dropped'));
    history.replace(guard, 'chat', [history.load(guard, 'chat').messages[0], user('kept')]);
    expect(textsOnDisk(box).sort()).toEqual(['early', 'kept']);
  });
});

describe('damage', () => {
  test.each([
    ['a torn line', '{"id":"x","at":"2026-'],
    ['a run of NULs', '\0'.repeat(5000)],
    ['bytes that are no text', Buffer.from([0xff, 0xfe, 0x0a, 0x80])],
  ])('%s costs no other turn, and is kept and reported', async (_, junk) => {
    const { box, guard, notices, id, file } = await withChat('a\u2028b');
    fs.appendFileSync(file, junk);
    history.append(guard, 'chat', user('after'));
    const { messages, damage } = history.load(guard, 'chat');

    expect(messages.map(({ text }) => text)).toEqual(['a\u2028b', 'after']);
    expect(damage[0].path).toBe(file);
    expect(notices.join()).toContain('chat.jsonl is damaged');
    expect(box.events(id, 'history-damaged')).not.toEqual([]);

    history.replace(guard, 'chat', messages);
    const copy = Object.entries(box.snapshot('sessions')).find(([name]) => name.includes('.damaged-'));
    expect(copy[1]).toContain(Buffer.from(junk).toString('latin1'));
  });

  test('whatever overwrites a stretch of a journal, every line outside it is still read', async () => {
    const texts = Array.from({ length: 12 }, (_, index) => `turn ${index}`);
    const { guard, file } = await withChat(...texts);
    const whole = fs.readFileSync(file);
    const junk = fc.oneof(
      fc.uint8Array({ minLength: 1, maxLength: 200 }),
      fc.nat(300).map((size) => new Uint8Array(size)),
    );
    fc.assert(
      fc.property(fc.nat(whole.length), junk, (offset, bytes) => {
        const spoiled = Buffer.from(whole);
        spoiled.set(bytes.subarray(0, whole.length - offset), offset);
        fs.writeFileSync(file, spoiled);
        const intact = whole
          .toString()
          .split('\n')
          .filter((line) => line.includes('"text"') && spoiled.includes(`${line}\n`));
        expect(textsOf(guard)).toEqual(expect.arrayContaining(intact.map((line) => JSON.parse(line).text)));
      }),
      { numRuns: 300 },
    );
  });

  test('a read error or a newer format is never an empty history', async () => {
    const { guard, file } = await withChat('one');
    const failing = vi.spyOn(fs, 'readSync').mockImplementation(() => {
      throw Object.assign(new Error('EIO: i/o error'), { code: 'EIO' });
    });
    expect(() => history.load(guard, 'chat')).toThrow(expect.objectContaining({ code: 'io' }));
    failing.mockRestore();

    const newer = fs.readFileSync(file, 'utf8').replace('"format":1', '"format":2');
    fs.writeFileSync(file, newer);
    for (const use of [history.load, history.append, history.replace]) {
      expect(() => use(guard, 'chat', [user('x')])).toThrow(
        expect.objectContaining({ code: 'newer-format' }),
      );
    }
    expect(fs.readFileSync(file, 'utf8')).toBe(newer);
  });
});

describe('streaming', () => {
  test('a reader sees a message in mid-turn, and a settled read waits for its end', async () => {
    const { guard } = await withChat();
    const live = new LiveJournal(guard, INFO);
    const settled = (from) => [...readJournal(listJournals(guard.workspace)[0], { from, settled: true })];
    live.append(user('go'));
    for (const text of ['he', 'ro', 'n \ud83e']) live.stream(reply(text));
    expect(messagesOf(guard)[1]).toMatchObject({ text: 'heron \ud83e', state: 'open' });
    const [first, ...none] = settled();
    expect(none).toEqual([]);

    live.stream(reply('\udda6'));
    live.endTurn();
    live.close();
    expect(settled(first.next).map(({ message }) => [message.text, message.state])).toEqual([
      ['heron 🦦', undefined],
    ]);
  });

  test.each([1, 5, 24])('a forgotten text is blanked when it arrives in pieces of %i', async (size) => {
    const { guard, file } = await withChat();
    await history.forget(guard, { text: 'zq-otter-key-xj' });
    const live = new LiveJournal(guard, INFO);
    const said = 'The key is zq-otter-key-xj, as I said. Again: zq-otter-key-xj';
    for (let start = 0; start < said.length; start += size)
      live.stream(reply(said.slice(start, start + size)));
    expect(textsOf(guard)[0]).not.toContain('zq');
    live.endTurn();
    live.close();
    expect(textsOf(guard)).toEqual([said.replaceAll('zq-otter-key-xj', '*'.repeat(15))]);
    expect(fs.readFileSync(file, 'utf8')).not.toContain('zq-');
  });

  test('what a dead process was streaming is kept, and marked interrupted', async () => {
    const { box, guard, file } = await withChat();
    const live = new LiveJournal(guard, INFO);
    live.stream(reply('half a '));
    live.stream(reply('thought'));
    const { child, done } = box.spawn('true', []);
    await done;
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(`:${process.pid}"`, `:${child.pid}"`));
    history.append(guard, 'chat', user('again'));
    expect(messagesOf(guard)).toMatchObject([
      { text: 'half a thought', state: 'interrupted' },
      { text: 'again' },
    ]);
  });

  test('two writers that stream at once do not mix their messages', async () => {
    const { guard } = await withChat();
    const writers = [new LiveJournal(guard, INFO), new LiveJournal(guard, INFO)];
    for (const text of ['a', 'x', 'b', 'y', 'c', 'z']) writers[Number(text > 'w')].stream(reply(text));
    for (const writer of writers) writer.endTurn();
    expect(messagesOf(guard).map(({ text, state }) => state ?? text)).toEqual(['abc', 'xyz']);
  });

  test('an empty conversation can be loaded, and is never the latest', async () => {
    const { guard } = await withChat('real');
    new LiveJournal(guard, { conversation: 'reconnect', source: 'test' }).create();
    expect(history.load(guard, 'reconnect').messages).toEqual([]);
    history.append(guard, 'imported', user('old', { at: '2025-01-01T00:00:00Z' }));
    history.append(guard, { conversation: 'helper', parent: 'chat' }, user('dig'));
    expect(history.load(guard).conversation).toBe('chat');
  });
});
