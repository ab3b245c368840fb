import { expect, test } from 'vitest';
import { shellQuote } from '../../../src/lib/text.js';
import { connect, eventually, recorded, TEST_AGENT, transcript } from '../../support/acp.js';
import { clientPath } from '../../support/clients.js';
import { scratch } from '../../support/scratch.js';
import { gemini } from '../rigs/gemini.js';
import { opencode } from '../rigs/opencode.js';

/**
 * Real acpx. It keeps the agent for `--ttl` seconds after a prompt; this waits that out, so every call reconnects.
 * Its background process waits only as long for the first prompt, which a busy machine may take a second to send.
 */
function acpxFor(box, session, agent, env) {
  const command = ['session-guard', 'acp', '--', ...agent].map(shellQuote).join(' ');
  const count = (type) => box.events(session, type).length;
  return async (...args) => {
    const result = await box.run(
      clientPath('acpx'),
      ['--agent', command, '--ttl', '5', '--approve-all', ...args],
      { env },
    );
    expect(result.code, result.stdout + result.stderr).toBe(0);
    await eventually(() => expect(count('left')).toBe(count('joined')));
    return result.stdout;
  };
}

test('acpx reconnects to an agent with no memory, and the agent knows the earlier turn', async () => {
  const box = scratch();
  const session = await box.start();
  const acpx = acpxFor(box, session, TEST_AGENT);
  await acpx('sessions', 'new');
  await acpx('prompt', 'the word is quince');
  expect(await acpx('prompt', 'recall')).toContain('[user] the word is quince');
  expect(box.events(session, 'joined')).toHaveLength(3);
  // The follower finds acpx's own stream too, and must leave it alone.
  expect((await box.cli(['history', 'sync'])).code).toBe(0);
  expect(new Set(recorded(box).map(({ conversation }) => conversation)).size).toBe(1);
  expect(transcript(box)).toEqual([
    'user: the word is quince',
    'assistant: You said: the word is quince',
    'user: recall',
    expect.stringMatching(/^assistant: I heard/),
  ]);
});

test("acpx's own file and terminal calls land in the session", async () => {
  const box = scratch();
  const session = await box.start();
  const acpx = acpxFor(box, session, TEST_AGENT);
  expect(await acpx('exec', 'write notes.md')).toContain('read back: hello');
  expect(box.read(`sessions/${session}/artifacts/docs/notes.md`)).toBe('hello');
  expect(await acpx('exec', 'run printenv ACTIVE_SESSION_ID')).toContain(`output: ${session}`);
});

test.each([
  ['gemini', gemini, ['--acp', '--approval-mode', 'yolo']],
  ['opencode', opencode, ['acp']],
])('%s works through the proxy, and a reconnect keeps its turns once', async (name, rig, flags) => {
  const box = scratch({ git: true });
  const session = await box.start();
  const scripts = {
    first: [rig.shell('printenv ACTIVE_SESSION_ID'), 'The word is quince.'],
    second: ['Still here.'],
  };
  const { env, saw } = await rig.prepare(box, { scripts });
  const launch = { agent: [clientPath(name), ...flags], env };

  const first = await connect(box, launch);
  const id = await first.open();
  expect(await first.ask(id, 'SCRIPT:first')).toContain('The word is quince.');
  expect(saw('first')).toContain(session);
  await first.close();
  const turn = transcript(box);
  expect(turn).toEqual(
    expect.arrayContaining(['user: SCRIPT:first', expect.stringMatching(/^tool-call: .*printenv/s)]),
  );
  expect(turn.at(-1)).toBe('assistant: The word is quince.');

  const second = await connect(box, launch);
  expect((await second.load(id)).error).toBeUndefined();
  await eventually(() => expect(second.output()).toContain('The word is quince.'));
  await second.ask(id, 'SCRIPT:second');
  await second.close();
  expect(saw('second')).toContain('The word is quince.');
  // The client's own transcript is read, and holds no turn that the proxy lacks.
  expect((await box.cli(['history', 'sync', '--json'])).json.files).toBeGreaterThan(0);
  expect(transcript(box)).toEqual([...turn, 'user: SCRIPT:second', 'assistant: Still here.']);
  expect((await box.cli(['history', 'search', 'still here'])).stdout).toContain('Still here.');
});

test.each([
  ['gemini', gemini, ['--acp', '--approval-mode', 'yolo']],
  ['opencode', opencode, ['acp']],
])('%s with hooks of its own is recorded once, by the proxy', async (name, rig, flags) => {
  const box = scratch({ git: true });
  expect((await box.cli(['init', '--host', name])).code).toBe(0);
  await box.start();
  const scripts = { main: [rig.shell('ls'), 'Done.'] };
  const { env } = await rig.prepare(box, { scripts });
  const client = await connect(box, { agent: [clientPath(name), ...flags], env });
  await client.ask(await client.open(), 'SCRIPT:main');
  await client.close();
  await box.cli(['history', 'sync']);
  expect(transcript(box).filter((line) => /^(user|assistant)/.test(line))).toEqual([
    'user: SCRIPT:main',
    'assistant: Done.',
  ]);
  // The hooks ran, and left the conversation to the proxy.
  expect(Object.values(box.snapshot('.session-guard/state/history/excluded')).join()).toContain('"until"');
});

test('with --no-record, an agent with hooks of its own is guarded and recorded once', async () => {
  const box = scratch({ git: true });
  expect((await box.cli(['init', '--host', 'gemini'])).code).toBe(0);
  const session = await box.start();
  // This Gemini cannot create a file through a client: it misreads the answer for a missing file.
  const files = [box.write('a.js', 'old'), box.write('.session-guard/config.json', '{}')];
  const scripts = { main: [...files.map((file) => gemini.write(file, 'new')), 'Written.'] };
  const { env } = await gemini.prepare(box, { scripts });
  const agent = [clientPath('gemini'), '--acp', '--approval-mode', 'yolo'];
  const client = await connect(box, { agent, env, proxy: ['--no-record'] });
  await client.ask(await client.open(), 'SCRIPT:main');
  await client.close();
  await box.cli(['history', 'sync']);
  expect(files.map((file) => box.read(file))).toEqual(['new', '{}']);
  expect(box.events(session, 'wrote')).toMatchObject([{ path: 'a.js' }]);
  expect(box.events(session, 'refused')).toMatchObject([{ path: '.session-guard/config.json' }]);
  expect(transcript(box).filter((line) => /^(user|assistant)/.test(line))).toEqual([
    'user: SCRIPT:main',
    'assistant: Written.',
  ]);
});
