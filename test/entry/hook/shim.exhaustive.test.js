import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runHook } from '../../../src/hooks/run.js';
import { SHELL_CUES } from '../../../src/shell/cues.js';
import { HARMLESS_SUBCOMMANDS } from '../../../src/shell/git/subcommands.js';
import { CHECKED_READERS, READERS, WRITING_ARGUMENTS } from '../../../src/shell/reads-only.js';
import { effort } from '../../support/effort.js';
import { claudeAgent } from '../../support/hook.js';
import { AWKWARD_NAME, PACKAGE, scratch } from '../../support/scratch.js';

const SHIM = `${PACKAGE}/hooks/run.sh`;
const HANDED_ON = '{"systemMessage":"handed on"}';
// This machine's sh, which is dash on Debian, and the shell that is sh on macOS.
const SHELLS = [['sh'], ['bash', '--posix']];

/** A copy of the shim whose "Node" only says that it was started. */
function probeShim(box, [shell, ...flags] = ['sh']) {
  const node = box.write(`${box.base}/shim/node`, `#!/bin/sh\ncat >/dev/null; echo '${HANDED_ON}'\n`);
  fs.chmodSync(node, 0o755);
  box.write(`${box.base}/shim/state/runtime`, `${node}\n${node}\n`);
  const copy = box.write(`${box.base}/shim/hooks/run.sh`, fs.readFileSync(SHIM));
  return async (input, env, host = 'claude') => {
    const { code, stdout, stderr } = await box.run(shell, [...flags, copy, host], { input, env });
    expect([code, stderr]).toEqual([0, '']);
    return stdout.trim();
  };
}

/** File times are too coarse to order things that a test does back to back, so the past is moved back. */
function age(box) {
  const then = Date.now() / 1000 - 60;
  const files = box.sessionIds().map((id) => `sessions/${id}/metadata.json`);
  for (const file of ['sessions', '.session-guard/state/active', ...files]) {
    if (box.exists(file)) fs.utimesSync(box.path(file), then, then);
  }
}

async function settled(options) {
  const box = scratch(options);
  box.write('src/app.ts', 'x');
  const id = await box.start();
  age(box);
  await claudeAgent(box).event('SessionStart');
  return { box, id };
}

test('its cues are those of the shell analysis', async () => {
  const current = fs
    .readFileSync(SHIM, 'utf8')
    .replace(/^cues=.*$/m, `cues='${SHELL_CUES.join('|')}'`)
    .replace(/^harmless_git=.*$/m, `harmless_git=' ${HARMLESS_SUBCOMMANDS.join(' ')} '`)
    .replace(/^readers=.*$/m, `readers=' ${READERS.join(' ')} '`)
    .replace(/^checked_readers=.*$/m, `checked_readers=' ${CHECKED_READERS.join(' ')} '`)
    .replace(/^writing_arguments=.*$/m, `writing_arguments='${WRITING_ARGUMENTS.join(' ')}'`);
  await expect(current).toMatchFileSnapshot(SHIM);
});

describe.each(SHELLS.map((shell) => [shell]))('under %j', (shell) => {
  test('ordinary commands and reads end before Node, and still count as activity', async () => {
    const { box } = await settled({ name: AWKWARD_NAME });
    const agent = claudeAgent(box, { send: probeShim(box, shell) });
    const seen = box.path('.session-guard/state/seen/claude-main');
    for (const command of [
      'ls -la',
      'git status',
      'npm test 2>&1 | tail -5',
      'grep -rn "a b" src 2>/dev/null',
      'grep -n "rm\\|mkdir" scripts/bash/x.sh\ncat sessions/*/metadata.json',
    ]) {
      fs.utimesSync(seen, 0, 0);
      expect([command, await agent.before('Bash', { command })]).toEqual([command, {}]);
      expect([command, await agent.after('Bash', { command })]).toEqual([command, {}]);
      expect(fs.statSync(seen).mtimeMs).toBeGreaterThan(0);
    }
    expect(await agent.before('Read', { file_path: box.path('src/app.ts') })).toEqual({});
    const longOutput = {
      tool_name: 'Bash',
      tool_input: { command: 'ls' },
      tool_response: { stdout: 'x'.repeat(1e6) },
    };
    expect(await agent.event('PostToolUse', longOutput)).toEqual({});
  });

  test('it never skips a call on which the full hook would act', async () => {
    const { box, id } = await settled();
    await claudeAgent(box, { id: 'writer' }).write('NOTES.md');
    await box.cli(['claim', 'src/app.ts']);
    fs.symlinkSync('sessions', box.path('link'));
    // Until the link is in the record of changes, the shim would hand every command on.
    await claudeAgent(box).bash('true');
    const shim = probeShim(box, shell);
    const programs = [
      'ls',
      'cat',
      'rm -rf',
      'r"m"',
      "r''m",
      '\\rm',
      '/bin/rm',
      'mkdir -p',
      'tee',
      'sed -n p',
      'sed -i s/a/b/',
    ];
    programs.push(
      'git clean -fdx',
      'git status',
      'git -C . rm',
      'find . -delete',
      'session-start',
      'npx session-guard off',
    );
    programs.push(
      'env touch',
      'bash -c "rm -r sessions"',
      'echo',
      'cd',
      'xargs rm',
      'cp src/app.ts',
      'r{m,}',
      '$EDITOR',
      'grep "a\\|rm"',
      'sed -n 1p',
      'find',
    );
    const operands = [
      '.',
      '*',
      'sessions',
      'link/x/a',
      `sessions/${id}/metadata.json`,
      'src/app.ts',
      'artifacts/a',
      '日本',
    ];
    operands.push(
      '> sessions/x/a',
      '>/dev/null',
      '2>&1',
      '>/dev/null/../x',
      '>>link/y/b',
      '"a b"',
      '"cwd":"/"',
    );
    const simple = fc.tuple(
      fc.constantFrom(...programs),
      fc.array(fc.constantFrom(...operands), { maxLength: 2 }),
    );
    const command = fc
      .tuple(
        fc.array(
          simple.map((words) => words.flat().join(' ')),
          { minLength: 1, maxLength: 2 },
        ),
        fc.constantFrom(';', ' && ', '|', '\n'),
      )
      .map(([commands, joiner]) => commands.join(joiner));
    const call = fc.oneof(
      { weight: 5, arbitrary: command.map((line) => ['Bash', { command: line }]) },
      {
        weight: 1,
        arbitrary: fc
          .constantFrom('NOTES.md', 'src/app.ts', 'nothing')
          .map((name) => ['Read', { file_path: box.path(name) }]),
      },
    );
    const who = fc.constantFrom(
      {},
      {},
      {},
      { id: 'writer' },
      { id: 'stranger' },
      { cwd: box.path('sessions') },
    );

    const record = () => box.read(`sessions/${id}/events.jsonl`);
    let skipped = 0;
    const send = async (text, env) => {
      if ((await shim(text, env)) === HANDED_ON) return '';
      skipped++;
      const before = record();
      expect(await runHook('claude', text, env)).toBe('');
      expect(record()).toBe(before);
      return '';
    };
    const property = fc.asyncProperty(who, call, async (options, [tool, input]) => {
      const agent = claudeAgent(box, { ...options, send });
      await agent.before(tool, input);
      if (tool === 'Bash') await agent.after(tool, input);
    });
    const numRuns = effort({ brief: 100, full: 400 });
    await fc.assert(property, { numRuns, seed: 7 });
    expect(skipped).toBeGreaterThan(numRuns / 10);
  });

  test.each([
    ['a session folder appears', (box) => box.write('sessions/session-rogue/artifacts/a', 'x')],
    [
      'the active status is flipped',
      (box, id) => box.write(`sessions/${id}/metadata.json`, { status: 'closed' }),
    ],
    [
      'a finished session is flipped',
      (box) => box.write('sessions/session-old/metadata.json', { status: 'active' }),
    ],
    ['the session is closed out', (box, id) => box.cli(['closeout', id])],
    ['the state is deleted', (box) => fs.rmSync(box.path('.session-guard/state'), { recursive: true })],
  ])('a plain call is handed on if, during it, %s', async (_name, disturb) => {
    const { box, id } = await settled();
    box.write('sessions/session-old/metadata.json', { status: 'completed' });
    age(box);
    const agent = claudeAgent(box, { send: probeShim(box, shell) });
    const input = { command: 'python3 script.py' };
    expect([await agent.before('Bash', input), await agent.after('Bash', input)]).toEqual([{}, {}]);
    await disturb(box, id);
    expect(await agent.after('Bash', input)).toEqual(JSON.parse(HANDED_ON));
  });
});

test('every call in an unguarded workspace ends before Node, unless the client was launched in a guarded one', async () => {
  const box = scratch({ git: true });
  const send = probeShim(box);
  const write = { file_path: box.path('sessions/x/a'), content: 'x'.repeat(100_000) };
  expect(await claudeAgent(box, { send }).before('Write', write)).toEqual({});
  expect(await claudeAgent(box, { send }).event('SessionStart')).toEqual({});
  await box.start();
  expect(await claudeAgent(box, { send, cwd: box.home }).before('Write', write)).toEqual(
    JSON.parse(HANDED_ON),
  );
});

test('a worktree takes the quick way through its main checkout, and hands on the rest', async () => {
  const { box } = await settled({ git: true });
  const cwd = `${box.base}/tree`;
  box.git('worktree', 'add', '--quiet', cwd);
  // The guard takes a new checkout's first snapshot itself.
  await claudeAgent(box, { cwd }).bash('env true');
  const agent = claudeAgent(box, { cwd, send: probeShim(box), env: { CLAUDE_PROJECT_DIR: cwd } });
  expect(await agent.before('Bash', { command: 'make' })).toEqual({});
  expect(await agent.before('Bash', { command: 'rm x' })).toEqual(JSON.parse(HANDED_ON));
});

test.each([
  ['codex', { hook_event_name: 'PreToolUse', tool_name: 'Bash' }],
  ['gemini', { hook_event_name: 'BeforeTool', tool_name: 'run_shell_command' }],
  ['opencode', { hook: 'tool.execute.before' }],
])('%s gets the quick way too, once the guard has met the agent', async (host, fields) => {
  const { box } = await settled();
  const shim = probeShim(box);
  const payload = (command) => {
    const call =
      host === 'opencode'
        ? { input: { tool: 'bash' }, output: { args: { command } } }
        : { tool_input: { command } };
    return JSON.stringify({ session_id: 's1', cwd: box.root, ...fields, ...call });
  };
  expect(await shim(payload('ls'), {}, host)).toBe(HANDED_ON);
  await runHook(host, payload('ls'), box.env);
  expect(await shim(payload('ls'), {}, host)).toBe('');
  expect(await shim(payload('rm x'), {}, host)).toBe(HANDED_ON);
});

describe('with the real bundle', () => {
  const through = (box, shim) => async (input, env) => {
    const { code, stdout } = await box.run('sh', [shim, 'claude'], { input, env });
    expect(code).toBe(0);
    return stdout;
  };

  test.each([0, 1, 2])('a large payload arrives whole, wherever a character is cut (%i)', async (shift) => {
    const { box, id } = await settled();
    const content = `${'a'.repeat(shift)}${'語'.repeat(400_000)}\n$(x) \\ "`;
    const { file } = await claudeAgent(box, { send: through(box, SHIM) }).write('artifacts/big.txt', content);
    expect(file).toBe(box.path(`sessions/${id}/artifacts/big.txt`));
    expect(box.read(file) === content).toBe(true);
  });

  test('a worktree with no package and no state uses those of the main checkout', async () => {
    const { box } = await settled({ git: true });
    box.write('.session-guard/hooks/run.sh', fs.readFileSync(SHIM));
    box.write('.session-guard/state/runtime', `${process.execPath}\n${PACKAGE}/dist/hook.cjs\n`);
    box.git('add', '.session-guard');
    box.git('commit', '--quiet', '--message=Guard');
    const cwd = `${box.base}/tree`;
    box.git('worktree', 'add', '--quiet', cwd);
    const send = through(box, `${cwd}/.session-guard/hooks/run.sh`);
    const agent = claudeAgent(box, { cwd, send, env: { PATH: '/usr/bin:/bin' } });
    expect((await agent.bash('session-start other')).refused).toContain('already active');
  });

  test('with no package anywhere the tool runs, and the person is warned once', async () => {
    const box = scratch();
    const shim = box.write('.session-guard/hooks/run.sh', fs.readFileSync(SHIM));
    const agent = claudeAgent(box, { send: through(box, shim), env: { PATH: '/usr/bin:/bin' } });
    const input = { file_path: box.path('a'), content: 'x'.repeat(200_000) };
    expect(await agent.before('Write', input)).toEqual({
      systemMessage: expect.stringContaining('not installed'),
    });
    expect(await agent.before('Write', input)).toEqual({});
  });
});

test('every kind of call works through the code cache, and a stale or cut cache is made afresh', async () => {
  const box = scratch();
  await box.cli(['init', '--host', 'claude']);
  const send = async (input, env) => {
    const ran = await box.run('sh', ['.session-guard/hooks/run.sh', 'claude'], { input, env });
    expect(ran.stderr).toBe('');
    return ran.stdout;
  };
  const agent = claudeAgent(box, { send });
  await agent.typed('session-start', 'cached');
  const [id] = box.activeIds();
  const caches = () => Object.keys(box.snapshot('.session-guard/state/code'));
  for (const spoil of [(bytes) => bytes, (bytes) => bytes.subarray(0, 500), () => 'from another version\n']) {
    for (const name of caches().map((file) => `.session-guard/state/code/${file}`)) {
      box.write(name, spoil(fs.readFileSync(box.path(name))));
    }
    expect((await agent.write('artifacts/a.md')).file).toBe(box.path(`sessions/${id}/artifacts/a.md`));
    expect((await agent.bash('rm -r sessions')).refused).toContain('remove or move sessions');
    expect(await agent.event('Stop')).toEqual({});
  }
  expect(caches()).toContain('claude-PreToolUse-Write');
});
