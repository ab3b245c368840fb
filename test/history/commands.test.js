import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LiveJournal } from '../../src/history/journal/live.js';
import { closeout, history, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const KEY = `ghp_${'aB3dE6'.repeat(6)}`;
const user = (text) => ({ role: 'user', text });
const reply = (text) => ({ role: 'assistant', text });
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

async function twoSessions() {
  const box = scratch();
  const guard = box.guard();
  const { session: first } = await start(guard, 'first');
  history.append(guard, { conversation: 'old-chat', agent: 'ada' }, [
    user(`Otters use ${KEY}`),
    reply('Noted.'),
  ]);
  await closeout(guard, undefined, { archive: true });
  const { session: second } = await start(guard, 'second');
  history.append(guard, 'new-chat', user('More OTTERS\x1b[2J\n```\n<script>'));
  return { box, guard, first, second };
}

describe('reading', () => {
  test('list, show, search and export answer, and change nothing', async () => {
    const { box, first, second } = await twoSessions();
    const before = box.snapshot();
    const ask = async (...args) => (await box.cli(['history', ...args, '--json'])).json;

    expect((await ask('list')).conversations).toMatchObject([
      {
        conversation: 'old-chat',
        agent: 'ada',
        messages: 2,
        sessions: [first.id],
        title: 'Otters use [masked]',
      },
      { conversation: 'new-chat', sessions: [second.id] },
    ]);
    expect(await ask('show')).toMatchObject({ ok: true, messages: [{ conversation: 'new-chat' }] });
    expect(await ask('search', 'otters')).toMatchObject({
      ok: true,
      hits: [{ session: first.id, agent: 'ada', at: expect.any(String) }, { session: second.id }],
    });
    expect((await ask('search', 'otters', '--limit', '1')).count).toBe(1);
    expect((await ask('export', '--session', 'first')).count).toBe(2);
    expect((await ask('show', 'chat')).error.message).toContain('matches 2 conversations');
    expect((await ask('show', 'nope')).error.code).toBe('not-found');
    expect((await ask('export', '--format', 'pdf')).error.code).toBe('usage');
    const lines = (await box.cli(['history', 'export', '--format', 'jsonl'])).stdout.trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toMatchObject(
      ['user', 'assistant', 'user'].map((role) => ({ id: expect.any(String), role })),
    );
    expect(box.snapshot()).toEqual(before);
  });

  test.each([['show', 'old'], ['search', 'otters'], ['export'], ['export', '--format=jsonl']])(
    '%s masks secrets unless --raw, and prints no control character',
    async (...args) => {
      const { box } = await twoSessions();
      const { stdout } = await box.cli(['history', ...args]);
      expect(stdout).toContain('Otters use [masked]');
      expect(stdout).not.toContain('\x1b');
      expect((await box.cli(['history', ...args, '--raw'])).stdout).toContain(KEY);
    },
  );

  test('Markdown keeps what was said inside its fence', async () => {
    const { box } = await twoSessions();
    expect((await box.cli(['history', 'export', 'new'])).stdout).toContain(
      '````text\nMore OTTERS\\u001b[2J\n```\n<script>\n````\n',
    );
  });

  test('a journal that cannot be read is a failure, not an empty answer', async () => {
    const { box, second } = await twoSessions();
    fs.writeFileSync(`${second.path}/history/odd.jsonl`, '{"journal":"j","format":99}\n');
    const { code, stdout, stderr } = await box.cli(['history', 'search', 'otters']);
    expect([code, stdout]).toEqual([4, '']);
    expect(stderr).toContain('odd.jsonl');
  });

  test('search finds just what a plain look at each text finds, through escapes and fragments', () => {
    const text = fc.string({
      unit: fc.constantFrom(...'aAb "\\\n\t.*(éÉßσςΣ🦦\u2028\0{:'),
      minLength: 1,
      maxLength: 30,
    });
    fc.assert(
      fc.property(
        fc.array(fc.tuple(text, fc.boolean()), { minLength: 1, maxLength: 6 }),
        fc.nat(10),
        fc.nat(28),
        (messages, from, length) => {
          const guard = scratch().guard();
          const live = new LiveJournal(guard, { conversation: 'chat', source: 'test' });
          for (const [index, [said, streamed]] of messages.entries()) {
            if (!streamed) live.append(reply(said));
            else for (const unit of said.split('')) live.stream(reply(unit), String(index));
          }
          live.close();
          const fold = (some) => some.toLowerCase().replaceAll('ς', 'σ');
          const wanted = fold([...messages[0][0]].slice(from, from + length + 1).join(''));
          fc.pre(wanted.trim() !== '');
          const expected = messages.map(([said]) => said).filter((said) => fold(said).includes(wanted));
          expect([...history.search(guard, wanted)].map((hit) => hit.text)).toEqual(expected);
        },
      ),
      { numRuns: 60 },
    );
  });

  test('search finds lines that lie across, or are longer than, its reads', () => {
    const guard = scratch().guard();
    const sizes = [...Array.from({ length: 400 }, (_, index) => index * 17), 3_000_000, 1];
    history.append(
      guard,
      'chat',
      sizes.map((size) => user(`${'x'.repeat(size)}otter`)),
    );
    expect([...history.search(guard, 'otter')].map((hit) => hit.text.length - 5)).toEqual(sizes);
  });
});

test('show --follow prints a reply in mid-turn, masked, and goes on into a new session and conversation', async () => {
  const { box, guard } = await twoSessions();
  const { child, done, output } = box.spawn('session-guard', ['history', 'show', '--follow']);
  await eventually(output).toContain('More OTTERS');
  const live = new LiveJournal(guard, { conversation: 'new-chat', source: 'test' });
  live.stream(reply('The heron'));
  await eventually(output).toContain('The heron');
  for (const text of [` has ${KEY.slice(0, 20)}`, `${KEY.slice(20)} here.`]) live.stream(reply(text));
  live.endTurn({ interrupted: true });
  await closeout(guard);
  await start(guard, 'third');
  history.append(guard, 'third-chat', user('A badger'));
  await eventually(output).toContain('A badger');

  child.kill('SIGINT');
  const { code, stdout } = await done;
  expect(stdout).toContain('The heron has [masked] here.\n  [interrupted]');
  expect(stdout.match(/More OTTERS|heron|Noted/g)).toEqual(['More OTTERS', 'heron']);
  expect(code).toBe(130);
});
