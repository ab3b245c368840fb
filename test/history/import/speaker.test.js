import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { appendBatch } from '../../../src/history/journal/append.js';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import {
  attached,
  claudeRecords,
  codexHeader,
  codexSays,
  enqueue,
  MIXED,
  MODEL_COMMAND,
  REJECTED,
  reply,
  result,
  spokenIn,
  user,
} from '../../support/spoken.js';
import { appendLines, contentOf, jsonl, openclawHeader, openclawLine } from '../../support/transcripts.js';

const storyIn = (box, scope) => spokenIn(history.export(box.guard(), scope));

function imported(lines, box = scratch()) {
  history.import(box.guard(), [box.write('in/c1.jsonl', jsonl(lines))]);
  return storyIn(box);
}
const claudeStory = (...steps) => imported(claudeRecords('c1', ...steps));

/** The story of a transcript that is read after each line, and then again with no state. */
async function followed(lines) {
  const box = scratch();
  for (const line of lines) await history.sync(box.guard(), [appendLines(box.path('in/c1.jsonl'), line)]);
  fs.rmSync(box.path('.session-guard/state'), { recursive: true });
  expect((await history.sync(box.guard(), ['in'])).added).toBe(0);
  return storyIn(box);
}

describe.each(Object.entries(MIXED))('%s', (_, sample) => {
  test('tells the person from the client', () => {
    const box = scratch();
    history.import(box.guard(), [box.write('c1.txt', contentOf(sample))]);
    expect(storyIn(box)).toEqual(sample.story);
  });
});

test.each(['claude', 'codex', 'gemini'])('%s gives the same story a line at a time', async (source) => {
  expect(await followed(MIXED[source].lines)).toEqual(MIXED[source].story);
});

describe("in the person's place", () => {
  const LINES = {
    claude: (text) => claudeRecords('c1', user(text)),
    codex: (text) => [codexHeader('c1'), codexSays('user', text)],
    gemini: (content) => [MIXED.gemini.lines[0], { ...MIXED.gemini.lines[1], content }],
    openclaw: (text) => [openclawHeader('c1'), openclawLine('user', text)],
    hermes: (content) => [{ role: 'user', content, timestamp: '2026-03-04T10:00:00.000Z' }],
  };

  test.each([
    ['claude', '[Request interrupted by user]'],
    [
      'claude',
      '<task-notification>\n<task-id>a</task-id>\n</task-notification>\nRead the output file to retrieve the result: /tmp/a',
    ],
    ['claude', '<bash-stdout>a.md</bash-stdout><bash-stderr></bash-stderr>'],
    ['claude', '<teammate-message teammate_id="lead">Go on.</teammate-message>'],
    ['claude', '<ide_opened_file>The user opened a.md</ide_opened_file>'],
    ['claude', 'This session is being continued from a previous conversation that ran out of context.'],
    ['codex', '<subagent_notification>{"status":"done"}</subagent_notification>'],
    ['gemini', 'System: Please continue.'],
    ['openclaw', 'A new session was started via /new or /reset. Greet the user.'],
    ['hermes', '[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted.'],
  ])('%s wrote %j', (source, text) => {
    expect(imported(LINES[source](text))).toEqual([`note ${text}`]);
  });

  test.each([
    ['claude', '[Request interrupted by user] keeps appearing. Why?'],
    ['claude', '<task-notification> is a tag that I do not know'],
    ['claude', '<div>centre this</div>'],
    ['claude', 'why this?\n<local-command-stdout>oops</local-command-stdout>'],
    ['claude', `${MODEL_COMMAND} is shown raw`],
    ['claude', '  spaced  \n'],
    ['codex', 'Warning: this is a production database'],
    ['codex', '[Request interrupted by user]'],
    ['gemini', 'what does --- Content from referenced files --- mean?'],
  ])('a person typed, in %s, %j', (source, text) => {
    expect(imported(LINES[source](text))).toEqual([`user ${text}`]);
  });

  test.each([
    [
      'claude',
      '<command-message>init is running…</command-message>\n<command-name>init</command-name>',
      ['user /init'],
    ],
    ['claude', '<bash-input>ls -l</bash-input>', ['user !ls -l']],
    [
      'claude',
      '<system-reminder>Be brief.</system-reminder>\nhello',
      ['user hello', 'note <system-reminder>Be brief.</system-reminder>'],
    ],
    [
      'claude',
      'hello\n<system-reminder>Be brief.</system-reminder>',
      ['user hello', 'note <system-reminder>Be brief.</system-reminder>'],
    ],
    [
      'codex',
      '<user_shell_command>\n<command>\nls\n</command>\n<result>a</result>\n</user_shell_command>',
      ['user !ls', 'note <result>a</result>'],
    ],
    [
      'openclaw',
      'Sender (untrusted metadata):\n```json\n{}\n```\n\nhi',
      ['user hi', 'note Sender (untrusted metadata):\n```json\n{}\n```'],
    ],
  ])('%s wrapped %j', (source, text, story) => {
    expect(imported(LINES[source](text))).toEqual(story);
  });

  test("a record's fields outrank its wording", () => {
    const pasted = '<local-command-stdout>oops</local-command-stdout>';
    expect(
      claudeStory(
        user('The build is done.', { origin: { kind: 'task-notification' } }),
        user(pasted, { origin: { kind: 'human' } }),
        result(`${REJECTED}delete it all`, { is_error: false }),
        { type: 'system', subtype: 'local_command', content: MODEL_COMMAND },
      ),
    ).toEqual([
      'note The build is done.',
      `user ${pasted}`,
      `tool-result ${REJECTED}delete it all`,
      'user /model opus',
    ]);
  });

  test('an answer that was written out is theirs, and a picked one is not', () => {
    const questions = ['Which?', 'When?'].map((question) => ({ question, options: [{ label: 'This' }] }));
    const toolUseResult = { questions, answers: { 'Which?': 'This', 'When?': 'after lunch' } };
    expect(claudeStory(result('Answered.', {}, { toolUseResult }))).toEqual([
      'tool-result Answered.',
      'user after lunch',
    ]);
  });

  test.each(['before', 'after'])(
    'a made-up reply that a hook reports %s the transcript is one note',
    (when) => {
      const box = scratch();
      const info = { conversation: 'claude-c1', source: 'claude' };
      const report = () => appendBatch(box.guard(), info, { messages: [], lastReply: 'API Error: 529' });
      if (when === 'before') report();
      imported(claudeRecords('c1', user('go'), reply('API Error: 529', '<synthetic>')), box);
      if (when === 'after') report();
      expect(storyIn(box)).toEqual(['user go', 'note API Error: 529']);
    },
  );

  test('titles and searches see the command as it was typed', () => {
    const box = scratch();
    imported(MIXED.claude.lines, box);
    const found = (text) => spokenIn(history.search(box.guard(), text));
    expect(history.list(box.guard())[0].title).toBe('/model opus');
    expect(found('/model opus')).toEqual(['user /model opus']);
    expect(found('no response')).toEqual(['note No response requested.']);
    expect(found('try make')).toEqual(['abandoned user try make']);
  });

  test('a conversation that is loaded and replaced reads the same', async () => {
    const box = scratch();
    imported(MIXED.claude.lines, box);
    history.replace(box.guard(), 'claude-c1', history.load(box.guard(), 'claude-c1').messages);
    expect(storyIn(box)).toEqual(MIXED.claude.story);
    expect((await box.cli(['history', 'show'])).stdout).toContain('try make\n  [abandoned]');
  });
});

describe("Claude Code's queue", () => {
  const [remove, dequeue] = [{ operation: 'remove' }, { operation: 'dequeue' }];
  test.each([
    ['removed at the end of the file', [enqueue('a'), remove], ['a']],
    ['dequeued', [enqueue('a'), dequeue, user('a'), reply('ok')], ['a']],
    ['removed, and then a record', [enqueue('a'), remove, user('a'), reply('ok')], ['a']],
    ['attached before it is removed', [enqueue('a'), attached('a'), remove, reply('ok')], ['a']],
    ['attached in other words', [enqueue('a'), remove, attached('a '), reply('ok')], ['a']],
    ['typed twice', [enqueue('a'), enqueue('a'), remove, remove, reply('ok')], ['a', 'a']],
    ['typed again later', [enqueue('a'), remove, reply('ok'), user('a')], ['a', 'a']],
    [
      'behind a dequeued command',
      [enqueue('/model opus'), dequeue, enqueue('b'), user(MODEL_COMMAND), reply('ok'), remove],
      ['/model opus', 'b'],
    ],
    ['taken back to edit', [enqueue('a'), { operation: 'popAll' }, enqueue('b'), remove, reply('ok')], ['b']],
    ['left by a process that died', [enqueue('a'), user('b'), enqueue('c'), remove, reply('ok')], ['b', 'c']],
    ['a notification', [enqueue('<task-notification>x</task-notification>'), remove, reply('ok')], []],
  ])('%s', async (_, steps, prompts) => {
    const lines = claudeRecords('c1', user('go'), ...steps);
    const expected = ['go', ...prompts].map((text) => `user ${text}`);
    for (const story of [imported(lines), await followed(lines)])
      expect(story.filter((said) => said.startsWith('user')).map((said) => said.trim())).toEqual(expected);
  });
});

describe('a rewind', () => {
  test('of the first prompt is marked', () => {
    expect(claudeStory(user('a'), reply('ok'), user('b', { parentUuid: null }))).toEqual([
      'abandoned user a',
      'abandoned assistant ok',
      'user b',
    ]);
  });

  test('is not seen in results, notes or repeated records that share a parent', () => {
    const sibling = { parentUuid: 'u1' };
    const steps = [
      result('x', {}, sibling),
      result('y', {}, sibling),
      user('[Request interrupted by user]', sibling),
    ];
    const lines = claudeRecords('c1', user('a'), reply('ok'), ...steps, user('b', sibling));
    expect(imported([...lines, lines.at(-1)]).join()).not.toContain('abandoned');
  });
});

describe('a saved result', () => {
  const previewOf = (file) =>
    `<persisted-output>\nOutput too large (90KB). Full output saved to: ${file}\n\nPreview (first 2KB):\nott\n</persisted-output>`;
  const read = (box, file) => imported(claudeRecords('c1', result(previewOf(file))), box);

  test.each(['in/c1/tool-results/t1.txt', 'in/tool-results/t1.txt'])('is read whole from %s', (name) => {
    const box = scratch();
    expect(read(box, box.write(name, 'otters'))).toEqual(['tool-result otters']);
  });

  test.each([
    'elsewhere/tool-results/t1.txt',
    'in/c1/tool-results/../../../t1.txt',
    'in/c2/tool-results/t1.txt',
    'in/c1/tool-results/link.txt',
    'in/c1/tool-results/gone.txt',
  ])('stays a preview for %s', (name) => {
    const box = scratch();
    for (const file of [
      'elsewhere/tool-results/t1.txt',
      'in/c2/tool-results/t1.txt',
      'in/c1/tool-results/t1.txt',
    ])
      box.write(file, 'private');
    fs.symlinkSync(box.write('t1.txt', 'private'), box.path('in/c1/tool-results/link.txt'));
    expect(read(box, `${box.root}/${name}`)).toEqual([`tool-result ${previewOf(`${box.root}/${name}`)}`]);
  });
});

test("a workflow's own records and saved results are no transcripts", async () => {
  const box = scratch();
  box.write(
    'in/c1/subagents/workflows/wf_1/journal.jsonl',
    jsonl([{ type: 'started', key: 'v2:1', agentId: 'a' }]),
  );
  box.write('in/c1/tool-results/rows.jsonl', jsonl([{ row: 1 }]));
  const file = box.write('in/c1.jsonl', jsonl(claudeRecords('c1', user('go'))));
  for (const target of [file, 'in'])
    expect(await box.cli(['history', 'import', target])).toMatchObject({ code: 0, stderr: '' });
  expect(storyIn(box)).toEqual(['user go']);
});

describe("a forked Codex subagent leaves out its parent's turns", () => {
  const id = (time) => `01a2ab6b-${time}-7e02-a93d-d444a215dcc0`;
  const turn = (time) => ({ type: 'event_msg', payload: { type: 'task_started', turn_id: id(time) } });
  const header = (more) =>
    codexHeader(
      id('2000'),
      {
        forked_from_id: id('1000'),
        source: { subagent: { thread_spawn: { parent_thread_id: id('1000') } } },
        ...more,
      },
      5,
    );
  const copy = [codexSays('user', 'count', 5), codexSays('assistant', 'Delegating.', 5)];
  const own = [codexSays('user', 'count', 5), codexSays('assistant', 'Eleven.', 6)];
  const OWN = ['user count', 'assistant Eleven.'];

  test('by the times in its turn ids', async () => {
    expect(
      await followed([header(), codexHeader(id('1000')), turn('1001'), ...copy, turn('2001'), ...own]),
    ).toEqual(OWN);
  });

  test('by its ordinals', () => {
    const lines = [header({ subagent_history_start_ordinal: 3 }), ...copy, ...own];
    expect(imported(lines.map((line, ordinal) => ({ ...line, ordinal })))).toEqual(OWN);
  });

  test("by the parent's rollout", () => {
    const box = scratch();
    box.write(
      `sessions-of/codex/sessions/2026/03/03/rollout-${id('1000')}.jsonl`,
      jsonl([codexHeader(id('1000')), ...copy]),
    );
    history.import(box.guard(), [
      box.write('sessions-of/codex/sessions/2026/03/04/child.jsonl', jsonl([header(), ...copy, ...own])),
    ]);
    expect(storyIn(box)).toEqual(OWN);
  });

  test('but keeps them where nothing shows their end, and in a fork that a person made', () => {
    expect(imported([header(), ...copy, ...own])).toHaveLength(4);
    expect(imported([header({ source: 'cli' }), turn('1001'), ...copy, turn('2001'), ...own])).toHaveLength(
      4,
    );
  });
});

test("crow-cli's database is named as unsupported, and fails nothing", async () => {
  const box = scratch();
  box.write(`${box.home}/.crow/crow.db`, 'SQLite format 3\0');
  expect(await box.cli(['history', 'sync'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/crow\.db .*not supported/),
  });
});

test.each(['menú', 'MENÚ del día', 'tiếng', '한국'])(
  'a search finds %s however its letters are composed',
  (word) => {
    const box = scratch();
    const texts = ['NFC', 'NFD'].map((form) => `el ${word.toLowerCase().normalize(form)}!`);
    history.append(
      box.guard(),
      'chat',
      texts.map((text) => ({ role: 'user', text })),
    );
    for (const form of ['NFC', 'NFD'])
      expect([...history.search(box.guard(), word.normalize(form))].map(({ text }) => text)).toEqual(texts);
  },
);
