import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RECORD_FORMATS } from '../../../src/hosts/histories.js';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import {
  acpxChunk,
  acpxMarker,
  acpxPrompt,
  appendLines,
  claudeLine,
  contentOf,
  jsonl,
  messagesOf,
  STORY,
  samples,
  storyOf,
  textsOf,
} from '../../support/transcripts.js';

const SAVED_AS = {
  'as written': (text) => text,
  'with a BOM and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with CR alone': (text) => text.replaceAll('\n', '\r'),
  'with its first two lines joined': (text) => text.replace(/^\{\n/, '{'),
  'with no last newline': (text) => text.trimEnd(),
  'in UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
};

describe.each(Object.entries(samples()))('%s', (source, sample) => {
  const story = sample.story ?? STORY;

  test.each(Object.keys(SAVED_AS))('is told by its content and read once, %s', async (how) => {
    const box = scratch();
    const file = box.write('c1.txt', SAVED_AS[how](contentOf(sample)));
    expect(history.import(box.guard(), [file]).added).toBe(story.length);
    expect(storyOf(box.guard())).toEqual(story);
    expect(history.list(box.guard())).toMatchObject([{ conversation: `${source}-c1`, source }]);

    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    expect((await history.sync(box.guard(), [file])).added).toBe(0);
  });

  test('gives the same messages and ids wherever the writes are cut', async () => {
    const bytes = Buffer.from(contentOf(sample));
    const read = async (cuts) => {
      const box = scratch();
      for (const cut of [...cuts.sort((a, b) => a - b), bytes.length]) {
        box.write('in/c1.txt', bytes.subarray(0, cut));
        await history.sync(box.guard(), ['in']).catch(({ code }) => expect(code).toBe('unsupported'));
      }
      return messagesOf(box.guard()).map(({ id, text, state }) => [id, text, state]);
    };
    const whole = await read([]);
    const cuts = fc.array(fc.nat(bytes.length), { minLength: 3, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(cuts, async (some) => void expect(await read(some)).toEqual(whole)),
      { numRuns: 8 },
    );
  });

  test('gives only text, and never throws, whatever its fields hold', () => {
    const records = sample.lines ?? [sample.document];
    const format = Object.values(RECORD_FORMATS).find(({ recognises }) => recognises(records[0]));
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom({ toString: 1 }, [null], 1e308, '9999999999999999'),
    );
    fc.assert(
      fc.property(
        fc.infiniteStream(fc.option(fc.tuple(odd), { freq: 2 })),
        fc.infiniteStream(fc.nat(6)),
        (values, dice) => {
          const spoil = (key, value) =>
            key && dice.next().value === 3 ? (values.next().value?.[0] ?? null) : value;
          const state = {};
          for (const record of JSON.parse(JSON.stringify(records), spoil)) {
            for (const { key, text, at = '2026' } of record?.constructor === Object
              ? format.read(record, state, '/none/c1.jsonl')
              : []) {
              expect([typeof key, typeof text, Number.isNaN(Date.parse(at))]).toEqual([
                'string',
                'string',
                false,
              ]);
            }
          }
        },
      ),
      { numRuns: 300 },
    );
  });
});

test('an acpx reply is seen in mid-turn, and marked if its turn never ends', async () => {
  const box = scratch();
  const turn = (request_id, prompt, ...chunks) => [
    acpxMarker('turn_started', { request_id }),
    acpxPrompt(prompt),
    ...chunks.map(acpxChunk),
  ];
  const file = appendLines(box.path('r.stream.ndjson'), ...turn('1', 'go', 'ha', 'ha'));
  await history.sync(box.guard(), [file]);
  expect(messagesOf(box.guard())[1]).toMatchObject({ text: 'haha', state: 'open' });

  await box.start();
  appendLines(
    file,
    acpxChunk('ha'),
    ...turn('2', 'go', 'ha'),
    acpxMarker('turn_result', { request_id: '2' }),
  );
  await history.sync(box.guard(), [file]);
  expect(messagesOf(box.guard()).map(({ text, state }) => [text, state].join(' ').trim())).toEqual([
    'go',
    'hahaha interrupted',
    'go',
    'ha',
  ]);
});

test("acpx's lossy record is read only when there is no stream", () => {
  const record = {
    schema: 'acpx.session.v1',
    acpx_record_id: 'c1',
    messages: [
      { User: { id: 'u', content: [{ Text: 'Cut' }] } },
      { Agent: { content: [{ Text: 'short' }] } },
    ],
  };
  const [alone, beside] = [scratch(), scratch()];
  beside.write('c1.stream.ndjson', contentOf(samples().acpx));
  for (const box of [alone, beside]) history.import(box.guard(), [box.write('c1.json', record)]);
  expect(storyOf(alone.guard())).toEqual(['user Cut', 'assistant short']);
  expect(storyOf(beside.guard())).toEqual(STORY);
});

test("crow's clear loses neither the turns before it nor a prompt that is repeated after it", async () => {
  const box = scratch();
  const turn = (text) => [
    { role: 'user', content: 'hi' },
    { role: 'assistant', parts: [{ type: 'text', text }] },
  ];
  for (const conversation_history of [turn('one'), [...turn('one'), ...turn('one')], [], turn('two')]) {
    await history.sync(box.guard(), [box.write('c.json', { session_id: 'c', conversation_history })]);
  }
  expect(textsOf(box.guard())).toEqual(['hi', 'one', 'hi', 'one', 'hi', 'two']);
});

test('an OpenCode part is taken only once it has stopped changing', async () => {
  const box = scratch();
  for (const [text, time] of [
    ['It sa', { start: 1 }],
    ['It says otters.', { start: 1, end: 2 }],
  ]) {
    const messages = [
      { info: { id: 'm', role: 'assistant', time: {} }, parts: [{ id: 'p', type: 'text', text, time }] },
    ];
    await history.sync(box.guard(), [box.write('c.json', { info: { id: 'c' }, messages })]);
  }
  expect(textsOf(box.guard())).toEqual(['It says otters.']);
});

test('subagents are found beside their parents, and linked to them', () => {
  const box = scratch();
  const { claude, gemini, codex } = samples();
  const parent = '7a7bf3f1-0caa-455f-aad8-7a4ff272782b';
  for (const [agentId, meta] of [
    ['a1', { agentType: 'Explore' }],
    ['a2', { parentAgentId: 'a1' }],
  ]) {
    box.write(
      `c1/subagents/agent-${agentId}.jsonl`,
      jsonl(claude.lines.slice(3).map((line) => ({ ...line, agentId, isSidechain: true }))),
    );
    box.write(`c1/subagents/agent-${agentId}.meta.json`, meta);
  }
  box.write(
    `chats/${parent}/g2.jsonl`,
    jsonl(gemini.lines.with(0, { ...gemini.lines[0], sessionId: 'g2', kind: 'subagent' })),
  );
  history.import(box.guard(), [
    box.write('c1.jsonl', contentOf(claude)),
    box.write('chats/session-2026-03-04T10-00-7a7bf3f1.jsonl', contentOf(gemini)),
    box.write(
      'x.jsonl',
      jsonl([{ type: 'session_meta', payload: { id: 'x2', parent_thread_id: 'c1' } }, ...codex.lines]),
    ),
  ]);
  const links = history
    .list(box.guard())
    .flatMap((one) => (one.parent ? `${one.conversation} ${one.agent} ${one.parent}` : []));
  expect(links.sort()).toEqual([
    'claude-a1 claude/Explore claude-c1',
    'claude-a2 claude/subagent claude-a1',
    'codex-x2 codex/subagent codex-c1',
    `gemini-g2 gemini/subagent gemini-${parent}`,
  ]);
});

test('keeps what the person types while Claude Code is working', () => {
  const queued = (prompt, fields) =>
    claudeLine('user', '', {
      type: 'attachment',
      message: undefined,
      attachment: { type: 'queued_command', prompt, commandMode: 'prompt', ...fields },
    });
  const box = scratch();
  const file = appendLines(
    box.path('main.jsonl'),
    claudeLine('user', 'Count the otters.'),
    queued('The beavers too.'),
    queued([{ type: 'text', text: 'And the voles.' }], { origin: { kind: 'human' } }),
    queued('A task has ended.', { commandMode: 'task-notification' }),
    queued('From another agent.', { origin: { kind: 'peer' } }),
    queued('A reminder.', { type: 'environment' }),
    claudeLine('assistant', 'Eleven.'),
  );
  history.import(box.guard(), [file]);
  expect(messagesOf(box.guard()).map(({ role, text }) => [role, text])).toEqual([
    ['user', 'Count the otters.'],
    ['user', 'The beavers too.'],
    ['user', 'And the voles.'],
    ['system', 'A task has ended.'],
    ['system', 'From another agent.'],
    ['assistant', 'Eleven.'],
  ]);
});
