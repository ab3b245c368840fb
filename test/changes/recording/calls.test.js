// Calls that overlap, wait, go on in the background or never report, played through the hook.
import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { blame, changes } from '../../../src/index.js';
import { project } from '../../protect/team.js';

const FILE = 'src/shared.ts';

async function team(...names) {
  const { box, join } = project();
  box.write(FILE, 'one\ntwo\nthree\nfour\n');
  box.git('commit', '--quiet', '--all', '--message=More');
  let count = 0;
  const agents = [];
  for (const name of names) {
    const agent = await join(name);
    /** Sends the call's before-event. `end` sends its after-event. */
    const open = async (tool_name, tool_input) => {
      const call = { tool_name, tool_input, tool_use_id: `toolu_${++count}` };
      await agent.event('PreToolUse', call);
      return {
        ask: () => agent.event('Notification', { notification_type: 'permission_prompt' }),
        end: (fields) => agent.event('PostToolUse', { ...call, tool_response: {}, ...fields }),
        deny: () => agent.event('PostToolBatch', { tool_calls: [call] }),
      };
    };
    agents.push(
      Object.assign(agent, {
        command: (command, more) => open('Bash', { command, ...more }),
        editing: (old_string, new_string) =>
          open('Edit', { file_path: box.path(FILE), old_string, new_string }),
        scan: async () => (await open('Bash', { command: 'touch ../elsewhere' })).end(),
      }),
    );
  }
  const short = (id) => id?.replace('claude-', '');
  return {
    box,
    agents,
    replace: (from, to) => box.write(FILE, box.read(FILE).replace(from, to)),
    owners: () =>
      blame(box.guard(), FILE)
        .filter(({ certainty }) => certainty)
        .map(({ text, agent, certainty }) => [text, certainty, short(agent)].filter(Boolean).join(' ')),
    summary: () =>
      changes(box.guard()).map(({ certainty, agent, candidates, files }) =>
        [certainty, short(agent) ?? candidates?.map(short).join('+'), ...files.map(({ path }) => path)]
          .filter(Boolean)
          .join(' '),
      ),
  };
}

describe('edits that overlap', () => {
  test('each keep their writer', async () => {
    const { agents, replace, owners } = await team('a', 'b', 'c');
    const calls = [await agents[0].editing('one', 'by a'), await agents[1].editing('two', 'by b')];
    replace('one', 'by a');
    replace('two', 'by b');
    calls.push(await agents[2].editing('three', 'by c'));
    replace('three', 'by c');
    for (const call of calls) await call.end();
    expect(owners()).toEqual(['by a named a', 'by b named b', 'by c named c']);
  });

  test("are told from a script's change to the same file, also when a scan saw the file half written", async () => {
    const { box, agents, replace, owners } = await team('a', 'b', 'c');
    const [edit, script] = [await agents[0].editing('one', 'by a'), await agents[1].command('./generate')];
    const text = box.read(FILE);
    box.write(FILE, '');
    await agents[2].scan();
    box.write(FILE, text.replace('one', 'by a'));
    replace('four', 'by b');
    expect([await edit.end(), await script.end()]).toEqual([{}, {}]);
    expect(owners()).toEqual(['by a named a', 'by b observed b']);
  });

  test('keep their writer if the hook before them never ran', async () => {
    const { box, agents, replace, owners } = await team('a', 'b', 'c');
    const script = await agents[1].command('npm test');
    replace('one', 'by a');
    await agents[2].scan();
    await agents[0].after('Edit', { file_path: box.path(FILE), old_string: 'one', new_string: 'by a' });
    await script.end();
    expect(owners()).toEqual(['by a named a']);
  });
});

describe('a command is named', () => {
  const SED = `sed -i s/one/1/ ${FILE}`;

  test.each([
    [SED, 'named'],
    [`${SED} && npm test`, 'observed'],
    [`${SED} && git commit -m Done src/a.ts`, 'observed'],
  ])('only if nothing else on its line could have written the file: %s', async (command, certainty) => {
    const { agents, replace, owners } = await team('a', 'b');
    const call = await agents[0].command(command);
    replace('one', '1');
    await agents[1].scan();
    await call.end();
    expect(owners()).toEqual([`1 ${certainty} a`]);
  });

  test("only if no other agent's command could have", async () => {
    const { agents, replace, owners } = await team('a', 'b');
    const [, sed] = [await agents[1].command('npm test'), await agents[0].command(SED)];
    replace('one', '1');
    await sed.end();
    expect(owners()).toEqual(['1 observed a']);
  });

  test.each(['its dialog', 'how long it took', 'how long it was open'])(
    'only if it did not wait for approval, as %s shows',
    async (sign) => {
      const { agents, replace, owners } = await team('a');
      const call = await agents[0].command(SED);
      if (sign === 'its dialog') await call.ask();
      else vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3100);
      replace('four', 'by hand');
      await new Promise((resolve) => setTimeout(resolve, sign === 'its dialog' ? 0 : 150));
      replace('one', '1');
      await call.end(sign === 'how long it was open' ? {} : { duration_ms: 5 });
      vi.restoreAllMocks();
      expect(owners()).toEqual(['1 observed a', 'by hand observed a']);
    },
  );
});

test.each([
  ['no dialog, so that the report may have been late', false, 'shared a'],
  ['a dialog', true, 'outside'],
])('a change from before the reported duration of a command, with %s', async (_, asked, author) => {
  const { agents, replace, summary } = await team('a');
  const call = await agents[0].command('npm run codegen');
  if (asked) await call.ask();
  replace('one', '1');
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 10_000);
  await call.end({ duration_ms: 5 });
  vi.restoreAllMocks();
  expect(summary()).toContain(`${author} ${FILE}`);
  expect(summary().some((change) => change.startsWith('shared'))).toBe(!asked);
});

test("a file that one open command removed, and another wrote afresh, goes again with the second's undo", async () => {
  const { box, agents } = await team('a', 'b');
  await agents[0].command('sh clean.sh');
  fs.rmSync(box.path(FILE));
  const second = await agents[1].command('sh generate.sh');
  box.write(FILE, 'generated\n');
  await second.end();
  expect((await box.cli(['undo', FILE])).code).toBe(0);
  expect(box.exists(FILE)).toBe(false);
});

test('a file that an agent created again, after the person had deleted it, is not left empty by its undo', async () => {
  const { box, agents } = await team('a');
  const write = async (text) => {
    const call = await agents[0].command('sh generate.sh');
    box.write(FILE, text);
    await call.end();
  };
  await write('rewritten\n');
  await box.cli(['undo', FILE]);
  box.write(FILE, 'by hand\n');
  await agents[0].scan();
  fs.rmSync(box.path(FILE));
  await write('generated\n');
  expect((await box.cli(['undo', '--agent', 'claude-a', '--yes'])).code).toBe(0);
  expect(box.exists(FILE)).toBe(false);
});

test.each([2, 48])('an edit keeps its writer when the clock jumps %d hours while it runs', async (hours) => {
  const { agents, replace, owners } = await team('a', 'b');
  const edit = await agents[0].editing('one', 'by a');
  replace('one', 'by a');
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + hours * 3_600_000);
  await agents[1].scan();
  vi.restoreAllMocks();
  await edit.end();
  expect(owners()).toEqual(['by a named a']);
});

test('a write is not named if the file holds other text than it wrote', async () => {
  const { box, agents, owners } = await team('a');
  const input = { file_path: box.path(FILE), content: 'one\n2\n' };
  await agents[0].before('Write', input);
  box.write(FILE, 'one\n2\nby hand\n');
  await agents[0].after('Write', input);
  expect(owners()).toEqual(['2 observed a', 'by hand observed a']);
});

describe('a call at a dialog', () => {
  test("has no share in what another's script writes", async () => {
    const { agents, replace, summary } = await team('a', 'b');
    await (await agents[0].command('./deploy')).ask();
    const script = await agents[1].command('./generate');
    replace('one', '1');
    await script.end();
    expect(summary()).toEqual([`observed b ${FILE}`]);
  });

  test.each([
    ['end', 'observed a'],
    ['deny', 'outside'],
  ])('counts only if it reports that it ran (%s)', async (answer, author) => {
    const { agents, replace, summary } = await team('a', 'b');
    const call = await agents[0].command('./generate');
    await call.ask();
    replace('one', '1');
    await agents[1].scan();
    await call[answer]();
    expect(summary()).toEqual([`${author} ${FILE}`]);
  });

  test('is not given the same edit made by hand', async () => {
    const { agents, replace, summary } = await team('a', 'b');
    const call = await agents[0].editing('one', '1');
    await call.ask();
    replace('one', '1');
    await agents[1].scan();
    await call.deny();
    expect(summary()).toEqual([`outside ${FILE}`]);
  });
});

test("a background command's changes are shared, and others' stay their own, until it has stopped", async () => {
  const { box, agents, summary } = await team('a', 'b');
  const server = await agents[0].command('npm run dev', { run_in_background: true });
  await server.end({ tool_response: { backgroundTaskId: 'task1' } });
  await server.deny();
  await agents[0].event('Stop', { background_tasks: [{ id: 'task1', type: 'shell', status: 'running' }] });
  box.write('routes.ts', 'generated\n');
  const script = await agents[1].command('./generate');
  box.write('types.ts', 'generated\n');
  await script.end();
  await agents[0].event('Stop', { background_tasks: [] });
  box.write('notes.md', 'by hand\n');
  await agents[1].scan();
  expect(summary()).toEqual(['shared a routes.ts', 'observed b types.ts', 'outside notes.md']);
});

describe('a file that a commit hook sets aside and puts back', () => {
  test.each([
    ['scans', (agent) => agent.scan()],
    ['runs its tests', async (agent) => (await agent.command('npm test')).end()],
  ])('keeps its owners and is no loss, while another agent %s', async (_, meanwhile) => {
    const { box, agents, replace, owners, summary } = await team('a', 'b', 'c');
    await agents[0].edit(FILE, 'one', 'by a');
    const [text, tests] = [box.read(FILE), await agents[2].command('npm test')];
    const commit = await agents[1].command('git commit -m Done src/b.ts');
    box.git('checkout', '--', FILE);
    expect([await tests.end(), await meanwhile(agents[2])]).toEqual([{}, {}]);
    box.write(FILE, text);
    expect(await commit.end()).toEqual({});
    expect([owners(), summary()]).toEqual([['by a named a'], [`named a ${FILE}`]]);

    const formatting = await agents[1].command('git commit -m Again src/b.ts');
    box.git('checkout', '--', FILE);
    await meanwhile(agents[2]);
    box.write(FILE, text);
    replace('four', 'by b');
    expect(await formatting.end()).toEqual({});
    expect(owners()).toEqual(['by a named a', 'by b observed b']);
  });

  test('is reported as lost if it does not come back', async () => {
    const { box, agents } = await team('a', 'b', 'c');
    await agents[0].edit(FILE, 'one', 'by a');
    const commit = await agents[1].command('git commit -m Done src/b.ts');
    box.git('checkout', '--', FILE);
    await agents[2].scan();
    expect((await commit.end()).systemMessage).toContain('undo --change');
  });
});

test('the strings of an edit to a file that is not recorded are stored nowhere', async () => {
  const { box, agents } = await team('a');
  box.write('.env', 'KEY=first-secret\n');
  await agents[0].before('Edit', {
    file_path: box.path('.env'),
    old_string: 'first-secret',
    new_string: 'second-secret',
  });
  const folder = box.path('.git/session-guard/.changes/checkouts/main/open');
  const stored = fs.readdirSync(folder).map((name) => box.read(`${folder}/${name}`));
  expect(stored).toEqual([expect.not.stringContaining('-secret')]);
});
