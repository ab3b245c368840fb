import { describe, expect, test } from 'vitest';
import { closeout } from '../../src/index.js';
import { agent, bytesUnder, output, user, withHistory, writeJournal } from './support.js';

describe('words', () => {
  test.for([
    ['What did we decide about retries?', 'We retry three times.'],
    ['which one did we choose', 'I chose the second.'],
    ['retry_policy', 'See retryPolicy.'],
    ['retry policy', 'See RETRY_POLICY.'],
    ['retrypolicy', 'See retry-policy.'],
    ['http server', 'The HTTPServer class.'],
    ['client.ts', 'Edited src/http/client.ts today.'],
    ['resume cafe', 'Le résumé du café.'],
    ['RÉSUMÉ', 'the re\u0301sume\u0301'],
    ['strasse', 'Die Straße'],
    ['привет', 'Привет, мир'],
    ['重试', '我们决定重试三次。'],
    ['猫在哪里睡觉', '那只猫很胖'],
    ['データベース', '新しいﾃﾞｰﾀﾍﾞｰｽに移行しました'],
    ['redis', 'キャッシュはRedisです'],
    ['데이터베이스', '데이터베이스를 옮겼습니다'],
    ['to be or not to be', 'To be, or not.'],
    ['"NEAR(otter* AND -x:^', 'An otter.'],
    ['otter', 'before\0an otter'],
  ])('%s finds %j', async ([question, text]) => {
    const { places } = await withHistory({
      right: [agent(text)],
      other: [agent('Something unrelated. 天气')],
    });
    expect(await places(question)).toEqual(['right']);
  });

  test('a word is not found in a longer one, nor by one shared character', async () => {
    const { ask } = await withHistory({ chat: [agent('The category is on 京都.')] });
    expect([await ask('cat'), await ask('one'), await ask('東京')]).toEqual([[], [], []]);
  });

  test("a tool call's escaped newline does not join two words", async () => {
    const call = {
      role: 'assistant',
      kind: 'tool-call',
      tool: 'Bash',
      text: JSON.stringify({ command: 'cd x\nterraform apply' }),
    };
    const { ask } = await withHistory({ chat: [call] });
    expect(await ask('terraform')).toMatchObject([{ role: 'tool' }]);
  });
});

describe('order', () => {
  test('all speech comes before tool output that matches as well, however much there is', async () => {
    const noise = (seed) =>
      Array.from({ length: 16 }, (_, run) => output(`retry retry retry ${seed} ${run}`));
    const speech = ['Should we retry?', 'Retry thrice.', 'No retries on POST.', 'Retrying is capped.'].map(
      (text) => agent(text),
    );
    const { ask } = await withHistory({
      chat: [...noise(1), ...speech],
      logs: [...noise(2), output('decide retry')],
    });
    const roles = (await ask('What did we decide about retries?')).map(({ role }) => role);
    expect(roles).toEqual([...Array(4).fill('assistant'), ...Array(6).fill('tool')]);
  });

  test('the text of an error is found among speech that shares some of its words', async () => {
    const error = "TypeError: Cannot read properties of undefined (reading 'map')";
    const chatter = Array.from({ length: 12 }, (_, n) => [
      `c${n}`,
      [agent(`I cannot read the map of properties ${n}.`)],
    ]);
    const { excerpts } = await withHistory({ ...Object.fromEntries(chatter), crash: [output(error)] });
    expect(await excerpts(error)).toContain(error);
  });

  test('the exact path comes before one with the same parts', async () => {
    const { places } = await withHistory({
      exact: [agent('src/http/client.ts')],
      other: [agent('client.ts in http/src')],
    });
    expect(await places('src/http/client.ts')).toEqual(['exact', 'other']);
  });

  test('a reply is credited with the words of its question', async () => {
    const apart = [
      user('Which queue?'),
      ...Array.from({ length: 5 }, (_, n) => user(`Wait ${n}.`)),
      agent('Redis is down.'),
    ];
    const { excerpts } = await withHistory({ near: [user('Which queue now?'), agent('Redis.')], apart });
    expect((await excerpts('redis queue'))[0]).toMatch(/^(Redis\.|Which queue now\?)$/);
  });

  test('a date in the question picks among equals', async () => {
    const days = ['2025-03-04', '2025-03-20', '2025-05-04'];
    const { places } = await withHistory(
      Object.fromEntries(days.map((day) => [day, [agent('Deployed.', `${day}T10:00:00Z`)]])),
    );
    const first = async (question) => (await places(question))[0];
    expect(await first('what was deployed on 4 March?')).toBe(days[0]);
    expect(await first('deployed 2025-03-20')).toBe(days[1]);
    expect(await first('deployed in May')).toBe(days[2]);
  });

  test('one long conversation does not fill the list', async () => {
    const long = Array.from({ length: 80 }, (_, n) => agent(`Otter ${n}.`));
    const { places } = await withHistory({ short: [agent('An otter.')], long });
    expect((await places('otter')).slice(0, 3)).toContain('short');
  });

  test('a few long conversations do not fill the list', async () => {
    const long = Array.from({ length: 20 }, (_, n) => agent(`Otter ${n}.`));
    const { places } = await withHistory({ short: [agent('An otter.')], a: long, b: long, c: long, d: long });
    expect(await places('otter')).toContain('short');
  });

  test('an old message is found although its words are too common to be listed in full', async () => {
    const { box, id, excerpts } = await withHistory();
    const absent = Array.from({ length: 60 }, (_, n) => `x${n}`).join(' ');
    const filler = Array.from({ length: 4400 }, (_, n) => agent(`${n % 2 ? 'cache' : 'build'} n${n}`));
    const gap = Array.from({ length: 4 }, () => agent('Well.'));
    const old = [agent('otter cache'), ...gap, agent('build cache'), ...gap, agent('otter'), ...gap];
    writeJournal(box, id, 'chat', [...old, ...filler]);
    expect((await excerpts(`cache otter ${absent}`))[0]).toBe('otter cache');
    expect((await excerpts(`cache build ${absent}`))[0]).toBe('build cache');
  });

  test('earlier uses of recall are no answer', async () => {
    const { box, say, ask } = await withHistory({ chat: [agent('Otters hold hands.')] });
    for (const flags of [[], ['--json']])
      say('later', output((await box.cli(['recall', 'otters', ...flags])).stdout));
    say('later', {
      role: 'assistant',
      kind: 'tool-call',
      tool: 'Bash',
      text: '{"command":"session-guard recall otters"}',
    });
    expect(await ask('otters')).toMatchObject([{ conversation: 'chat' }]);
  });
});

describe('hits', () => {
  test('come from conversations, summaries, notes and the log, but not from code', async () => {
    const { box, id, guard, ask } = await withHistory({ chat: [user('Count the otters.')] });
    const folder = `sessions/${id}`;
    box.write(`${folder}/artifacts/notes/deep/river`, '\ufeffOtters:\r\neleven');
    box.write(`${folder}/artifacts/docs/wide.MD`, Buffer.from('\ufeffOtters swim', 'utf16le'));
    box.write(`${folder}/artifacts/notes/photo.png`, Buffer.from('\x89PNG\0\0\0 otters', 'latin1'));
    box.write(`${folder}/artifacts/code/otters.js`, 'otters');
    await closeout(guard(), { id, summary: 'The otters were counted.' });

    const hits = await ask('otter');
    const document = { conversation: null, agent: null, role: null, at: expect.stringMatching(/Z$/) };
    expect(hits).toHaveLength(5);
    expect(hits).toEqual(
      expect.arrayContaining([
        {
          kind: 'message',
          session: id,
          conversation: 'chat',
          agent: expect.any(String),
          at: expect.any(String),
          role: 'user',
          path: null,
          excerpt: 'Count the otters.',
        },
        {
          ...document,
          kind: 'note',
          session: id,
          path: `${folder}/artifacts/notes/deep/river`,
          excerpt: 'Otters: eleven',
        },
        {
          ...document,
          kind: 'note',
          session: id,
          path: `${folder}/artifacts/docs/wide.MD`,
          excerpt: 'Otters swim',
        },
        expect.objectContaining({ kind: 'summary', session: id, path: `${folder}/session-summary.md` }),
        expect.objectContaining({
          kind: 'note',
          session: null,
          path: expect.stringContaining('captains-log'),
        }),
      ]),
    );
  });

  test('show the matching stretch of a long text, safe for a terminal', async () => {
    const filler = 'lorem ipsum '.repeat(300);
    const { excerpts } = await withHistory({ chat: [agent(`${filler}the \x1b[2Jotter\tsleeps ${filler}`)] });
    const [excerpt] = await excerpts('sleeping');
    expect(excerpt).toMatch(/^….* the \\u001b\[2Jotter sleeps .*…$/);
    expect(excerpt.length).toBeLessThanOrEqual(320);
  });

  test('are masked, and the index holds no secret to be asked about', async () => {
    const secret = 'Zq7x'.repeat(9);
    const { box, excerpts } = await withHistory({ chat: [user(`Deploy with ghp_${secret} please`)] });
    expect(await excerpts('deploy')).toEqual(['Deploy with [masked] please']);
    expect(await excerpts(secret)).toEqual([]);
    const stored = bytesUnder(box, '.session-guard/state/recall').toLowerCase();
    expect([stored.includes('deploy with'), stored.includes('zq7x')]).toEqual([true, false]);
  });
});

describe('filters', () => {
  async function mixed() {
    const world = await withHistory();
    const { box, id } = world;
    const old = 'session-20250101-000000-old';
    box.write(`sessions/.archive/${old}/metadata.json`, { status: 'completed' });
    box.write(`sessions/${id}/artifacts/notes/a.md`, 'otter note');
    writeJournal(
      box,
      `.archive/${old}`,
      'codex-0199aa',
      [user('otter early', '2025-01-01T10:00:00.000Z'), agent('otter late')],
      { source: 'codex' },
    );
    writeJournal(box, id, 'claude-77bb01', [output('otter output')], {
      source: 'claude',
      agent: 'claude/Explore',
    });
    return world;
  }

  test.for([
    [{ session: 'old' }, ['otter early', 'otter late']],
    [{ agent: 'Codex' }, ['otter early', 'otter late']],
    [{ agent: 'claude' }, ['otter output']],
    [{ agent: '77bb' }, ['otter output']],
    [{ role: 'user' }, ['otter early']],
    [{ role: 'tool' }, ['otter output']],
    [{ since: '2026-01-01' }, ['otter late', 'otter note', 'otter output']],
    [{ since: '1h' }, ['otter note']],
    [{ session: 'old', role: 'assistant', limit: 1 }, ['otter late']],
  ])('%j', async ([filters, expected]) => {
    expect((await (await mixed()).excerpts('otter', filters)).sort()).toEqual(expected);
  });

  test.for([
    ['?!', {}, 'usage', /no words/],
    ['a '.repeat(1001), {}, 'too-large', /2000 characters/],
    ['otter', { since: '01/02/2025' }, 'usage', /--since/],
    ['otter', { role: 'robot' }, 'usage', /user, assistant/],
    ['otter', { limit: 0 }, 'usage', /limit must be a whole number/],
    ['otter', { limit: 1001 }, 'usage', /1000/],
    ['otter', { session: 'nowhere' }, 'not-found', /nowhere/],
    ['otter', { agent: 'nobody' }, 'not-found', /nobody/],
    ['otter', { agent: '01' }, 'usage', /matches 2/],
    [7, {}, 'usage', /must be a string/],
  ])('refuses bad input %#', async ([question, filters, code, message]) => {
    await expect((await mixed()).ask(question, filters)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });
});
