import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { appendMessages } from '../../../src/history/journal/append.js';
import { LiveJournal } from '../../../src/history/journal/live.js';
import { replaceMessages } from '../../../src/history/journal/replace.js';
import { flushSinks } from '../../../src/history/sinks/flush.js';
import { enableSink } from '../../../src/history/sinks/operations.js';
import { uuidV5 } from '../../../src/history/sinks/record.js';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import { qdrantStandIn } from './qdrant.js';

const CHAT = { conversation: 'chat', source: 'test' };
const TO_FILE = {
  name: 'file',
  type: 'command',
  command: ['sh', '-c', 'if [ -e ../down ]; then echo "not now" >&2; exit 7; fi; cat >> ../got.jsonl'],
};

const messages = (texts) =>
  texts.map((text, index) => ({ id: `${index} ${text.slice(0, 9)}`, role: 'user', text }));
const say = (box, ...texts) => appendMessages(box.guard(), CHAT, messages(texts));
const numbers = (count) => Array.from({ length: count }, (_, index) => `turn ${index}`);
const records = (box) =>
  box.exists('../got.jsonl')
    ? box
        .read('../got.jsonl')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
const received = (box) => records(box).map(({ text }) => text);

async function enabled(...sinks) {
  const box = scratch({ config: { sinks } });
  const session = await box.start();
  for (const { name } of sinks) enableSink(box.guard(), name);
  return { box, session };
}

test('UUIDs are those of RFC 9562', () => {
  const dns = '6ba7b810-9dad-11d1-80b4-00c04fd430c8';
  expect(uuidV5(dns, 'www.example.com')).toBe('2ed6657d-e927-568b-95e1-2665a8aea6a2');
});

describe('approval', () => {
  test('a sink runs only between enable and disable, and carries on where it stopped', async () => {
    const box = scratch({ config: { sinks: [TO_FILE] } });
    say(box, 'one');
    expect((await box.cli(['sink', 'flush'])).stdout).toContain('No sink is enabled');
    expect((await box.cli(['sink', 'flush', 'file'])).code).toBe(1);
    expect(received(box)).toEqual([]);

    const before = box.snapshot();
    expect((await box.cli(['sink', 'enable', 'file'])).stdout).toContain('cat >> ../got.jsonl');
    expect((await box.cli(['sink', 'flush', '--json'])).json).toEqual({
      ok: true,
      sinks: [{ name: 'file', sent: 1 }],
    });
    expect(box.snapshot()).toEqual(before);

    await box.cli(['sink', 'disable', 'file']);
    say(box, 'two');
    await box.cli(['sink', 'flush']);
    expect(received(box)).toEqual(['one']);
    await box.cli(['sink', 'enable', 'file']);
    await box.cli(['sink', 'flush']);
    expect(received(box)).toEqual(['one', 'two']);
  });

  test('an agent cannot enable one', async () => {
    const box = scratch({ config: { sinks: [TO_FILE] } });
    const refused = await box.cli(['sink', 'enable', 'file', '--json'], { env: { CLAUDECODE: '1' } });
    expect(refused.json.error.code).toBe('not-allowed');
    expect((await box.cli(['sink', 'list', '--json'])).json.sinks[0].state).toBe('disabled');
  });

  test('a changed definition stops it, but another order of keys does not', async () => {
    const { box } = await enabled(TO_FILE);
    say(box, 'one');
    box.write('.session-guard/config.json', { sinks: [{ ...TO_FILE, command: [...TO_FILE.command, 'x'] }] });
    expect(await box.cli(['sink', 'flush'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has changed'),
    });
    expect(received(box)).toEqual([]);
    const { name, ...rest } = TO_FILE;
    box.write('.session-guard/config.json', { sinks: [{ ...rest, name }] });
    expect(await flushSinks(box.guard())).toEqual([{ name, sent: 1 }]);
  });

  test('it does not travel with a copy of the workspace, even under a relative XDG_STATE_HOME', async () => {
    const { box } = await enabled(TO_FILE);
    say(box, 'one');
    fs.cpSync(box.root, box.path('../clone'), { recursive: true });
    expect((await box.cli(['sink', 'flush', '--json'], { cwd: '../clone' })).json.sinks).toEqual([]);
    await box.cli(['sink', 'enable', 'file'], { env: { XDG_STATE_HOME: 'state' } });
    expect(box.exists('state')).toBe(false);
  });

  test.each([
    [[TO_FILE], 'other', 'no sink named "other"'],
    [[TO_FILE, TO_FILE], 'file', 'more than one'],
    [[{ name: 'q', type: 'qdrant' }], 'q', '"url"'],
    [[{ name: 'q', type: 'qdrant', url: 'http://me:pw@127.0.0.1' }], 'q', 'no password'],
  ])('bad input is named: %#', async (sinks, name, words) => {
    const result = await scratch({ config: { sinks } }).cli(['sink', 'enable', name]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  });
});

describe('a command', () => {
  test('gets whole records, with secrets masked', async () => {
    const { box, session } = await enabled(TO_FILE);
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    appendMessages(box.guard(), CHAT, [{ id: 'm1', role: 'user', text: `use ${secret}\u2028now \ud83d` }]);
    await flushSinks(box.guard());
    expect(records(box)).toEqual([
      {
        format: 1,
        id: expect.stringMatching(/^[0-9a-f]{8}-[0-9a-f]{4}-5/),
        messageId: 'm1',
        conversation: 'chat',
        session,
        agent: 'test',
        at: expect.any(String),
        role: 'user',
        text: 'use [masked]\u2028now \ufffd',
      },
    ]);
  });

  test('loses and doubles nothing over an outage, which is told once', async () => {
    const { box } = await enabled(TO_FILE);
    say(box, ...numbers(450));
    box.write('../down', '');
    const warnings = [];
    const guard = box.guard({ onNotice: ({ message }) => warnings.push(message) });
    await flushSinks(guard);
    expect(await flushSinks(guard)).toEqual([{ name: 'file', sent: 0, error: 'sh exited with 7: not now' }]);
    expect(warnings).toHaveLength(1);
    fs.rmSync(box.path('../down'));
    await flushSinks(guard);
    await flushSinks(guard);
    expect(received(box)).toEqual(numbers(450));
  });

  test('that is missing is named, and holds up no other sink', async () => {
    const { box } = await enabled({ name: 'gone', type: 'command', command: ['no-such-program'] }, TO_FILE);
    say(box, 'one');
    expect(await flushSinks(box.guard())).toEqual([
      { name: 'gone', sent: 0, error: 'no-such-program could not be started (ENOENT)' },
      { name: 'file', sent: 1 },
    ]);
  });

  test('gets a streamed message only when it is whole, with a secret across fragments masked', async () => {
    const { box } = await enabled(TO_FILE);
    const journal = new LiveJournal(box.guard(), CHAT);
    journal.append({ role: 'user', text: 'key?' });
    journal.stream({ role: 'assistant', text: 'it is ghp_a1B2' });
    await flushSinks(box.guard());
    expect(received(box)).toEqual(['key?']);
    journal.stream({ role: 'assistant', text: 'a1B2'.repeat(8) });
    journal.endTurn();
    journal.close();
    await flushSinks(box.guard());
    expect(received(box)).toEqual(['key?', 'it is [masked]']);
  });

  test('gets nothing twice after a replace, an archive, a copy or the loss of state/', async () => {
    const { box, session } = await enabled(TO_FILE);
    say(box, 'one', 'two');
    await flushSinks(box.guard());
    replaceMessages(box.guard(), CHAT, messages(['one', 'two', 'three']));
    await flushSinks(box.guard());
    expect((await box.cli(['closeout', '--archive'])).code).toBe(0);
    const next = await box.start('next');
    fs.cpSync(box.path(`sessions/.archive/${session}/history`), box.path(`sessions/${next}/history`), {
      recursive: true,
    });
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    say(box, 'four');
    await flushSinks(box.guard());
    expect(received(box)).toEqual(['one', 'two', 'three', 'four']);
  });

  test('gets nothing twice after a merge, and `history sync` flushes too', async () => {
    const { box, session } = await enabled(TO_FILE);
    say(box, 'one');
    await box.cli(['closeout']);
    await box.start('next');
    say(box, 'two');
    await flushSinks(box.guard());
    expect(await box.cli(['merge', session])).toMatchObject({ code: 0 });
    say(box, 'three');
    await box.cli(['history', 'sync']);
    expect(received(box)).toEqual(['one', 'two', 'three']);
  });

  test('gets each message once from flushes that overlap', async () => {
    const { box } = await enabled({ ...TO_FILE, command: ['sh', '-c', 'sleep 1; cat >> ../got.jsonl'] });
    say(box, 'one', 'two');
    await Promise.all([1, 2, 3].map(() => box.cliProcess(['sink', 'flush'])));
    expect(received(box)).toEqual(['one', 'two']);
  });
});

describe('after `history forget`', () => {
  const KEY = 'the otter is behind the shed';

  test('a sink is told to replace what it has, once, also after an outage', async () => {
    const { box } = await enabled(TO_FILE);
    say(box, 'harmless', `Look: ${KEY}.`);
    await flushSinks(box.guard());
    say(box, `Unsent: ${KEY}`);
    await history.forget(box.guard(), { text: KEY });
    fs.writeFileSync(box.path('../down'), '');
    await flushSinks(box.guard());
    fs.rmSync(box.path('../down'));
    await flushSinks(box.guard());
    await flushSinks(box.guard());

    const [, leaked, ...later] = records(box);
    const stars = '*'.repeat(KEY.length);
    expect(later).toMatchObject([
      { text: `Look: ${stars}.` },
      { text: `Unsent: ${stars}` },
      { ...leaked, text: '*'.repeat(leaked.text.length), forgotten: true },
    ]);
  });

  test('Qdrant loses every part of a forgotten conversation, and nothing else', async () => {
    const server = await qdrantStandIn();
    const { box } = await enabled({ name: 'q', type: 'qdrant', url: server.url });
    say(box, 'short', `${'x'.repeat(4100)} `.repeat(5));
    appendMessages(box.guard(), { conversation: 'other', source: 'test' }, messages(['kept']));
    await flushSinks(box.guard());
    await history.forget(box.guard(), { conversation: 'chat' });
    expect(await flushSinks(box.guard())).toEqual([{ name: 'q', sent: 0 }]);
    expect(server.points('session-guard').map(({ payload }) => payload.text)).toEqual(['kept']);
  });
});

describe('Qdrant, as a loopback stand-in', () => {
  async function served(settings = {}, options = {}) {
    const server = await qdrantStandIn(options);
    const { box } = await enabled({ name: 'q', type: 'qdrant', url: `${server.url}/`, ...settings });
    const texts = () =>
      server.points(settings.collection ?? 'session-guard').map(({ payload }) => payload.text);
    return { box, server, texts };
  }

  test('gets its collection made, and points for the server to index', async () => {
    const { box, server } = await served({ collection: 'chats' });
    say(box, 'find me');
    expect(await flushSinks(box.guard())).toEqual([{ name: 'q', sent: 1 }]);
    expect(server.collections.get('chats').sparse).toEqual({ text: { modifier: 'idf' } });
    expect(server.points('chats')).toMatchObject([
      {
        vector: { text: { text: 'find me', model: 'qdrant/bm25' } },
        payload: { conversation: 'chat', role: 'user' },
      },
    ]);
  });

  test.each([{ batch: 50 }, { rate: 100 }])(
    'gets every message in one flush in strict mode with %j',
    async (strict) => {
      const { box, server, texts } = await served({}, { strict });
      server.collections.set('session-guard', { sparse: { text: {} }, points: new Map() });
      say(box, ...numbers(150));
      expect(await flushSinks(box.guard())).toEqual([{ name: 'q', sent: 150 }]);
      expect(texts()).toEqual(numbers(150));
    },
  );

  test('has each message once after lost answers and an outage in mid-flush', async () => {
    const { box, server, texts } = await served();
    say(box, ...numbers(450));
    server.faults.push(undefined, 'drop', undefined, undefined, 503, 429, 503);
    expect(await flushSinks(box.guard())).toEqual([
      { name: 'q', sent: 200, error: 'Qdrant answered 503: Scripted failure' },
    ]);
    expect(await flushSinks(box.guard())).toEqual([{ name: 'q', sent: 250 }]);
    expect(texts()).toEqual(numbers(450));
  });

  test('gets a long message in parts that add up to it', async () => {
    const { box, texts } = await served();
    const long = `x${'😀'.repeat(9000)} ${'word '.repeat(4000)}`;
    say(box, long);
    await flushSinks(box.guard());
    expect(texts().length).toBeGreaterThan(3);
    expect(texts().join('')).toBe(long);
  });

  test('gets its key from the environment; a refusal is not retried, nor a redirect followed', async () => {
    const { box, server, texts } = await served({ apiKeyEnv: 'Q_KEY' }, { apiKey: 'dummy' });
    say(box, 'one');
    const flush = async (key) => (await flushSinks(box.guard({ env: { ...box.env, Q_KEY: key } })))[0].error;
    expect(await flush(undefined)).toBe('Q_KEY is not set to an API key');
    expect(await flush('wrong')).toContain('401');
    server.faults.push(307);
    expect(await flush('dummy')).toContain('307');
    expect(server.requests).toHaveLength(2);
    await flush('dummy');
    expect(texts()).toEqual(['one']);
  });
});
