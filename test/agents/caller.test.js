import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, test } from 'vitest';
import { originOfHook } from '../../src/agents/ancestry.js';
import { ancestryByPs } from '../../src/agents/processes.js';
import { runHook } from '../../src/hooks/run.js';
import { closeout, init, start } from '../../src/index.js';
import { hookLine } from '../../src/install/hook-line.js';
import { hostNamed } from '../hosts/payloads.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

const ATTENDED = { CLAUDE_CODE_SESSION_ATTENDED: '1' };
const shellOf = (id) => ({ CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: id });

async function personsSession() {
  const box = scratch({ config: {} });
  await init(box.guard(), { hosts: ['claude'] });
  return { box, id: (await start(box.guard(), 'their work')).session.id };
}

/** An attended client whose program is called `name`. `child` runs a shell line as that process's child. */
async function launch(box, name, conversation = 'main') {
  const program = `${box.base}/${name}.mjs`;
  fs.copyFileSync(new URL('./client-process.js', import.meta.url), program);
  const { stdin, stdout } = box.spawn('node', [program]).child;
  const answers = createInterface({ input: stdout })[Symbol.asyncIterator]();
  const job = async (argv, env, input) => {
    stdin.write(`${JSON.stringify({ argv, env, input })}\n`);
    return JSON.parse((await answers.next()).value);
  };
  const send = async (text, env) =>
    (await job(['sh', '-c', hookLine(hostNamed('claude'), 'project').command], env, text)).stdout;
  const agent = claudeAgent(box, { conversation, env: ATTENDED, send });
  const child = (line, env) => job(['bash', '-c', line], { ...box.env, ...env });
  await agent.event('SessionStart');
  return {
    ...agent,
    child,
    /** The hook must let the line pass: what is under test is the judgement after that. */
    async runs(command) {
      expect(await agent.before('Bash', { command })).toEqual({});
      const ran = await child(command, { ...shellOf(conversation), ...ATTENDED });
      await agent.after('Bash', { command });
      return ran.stdout + ran.stderr;
    },
  };
}

function forge(box, fields) {
  box.write('payload.json', { session_id: 'main', cwd: box.root, ...fields });
}
const TYPED_CLOSEOUT = { hook_event_name: 'UserPromptExpansion', command_name: 'session-closeout' };

describe('a line that reaches the hook or hides the program', () => {
  test.each([
    'echo {} | sh .session-guard/hooks/run.sh claude',
    'cd /tmp && bash "$SESSION_GUARD_ROOT/.session-guard/hooks/run.sh" claude < payload.json',
    '.session-guard/hooks/run.sh claude',
    '. .session-guard/hooks/run.sh',
    'sh ~/.local/share/session-guard/hooks/outer.sh claude /',
    'node node_modules/session-guard/dist/hook.cjs claude',
    'env -u CLAUDECODE node $(readlink -f $(which session-guard)) closeout x',
    'env -i "$(cat where)" closeout',
    'session-guard sink disable notes',
    'session-guard init --replace',
  ])('is refused: %s', async (command) => {
    const { box } = await personsSession();
    expect((await claudeAgent(box).before('Bash', { command })).permissionDecision).toBe('deny');
  });

  test.each(['cat .session-guard/hooks/run.sh', 'sh hooks/run.sh', 'sudo "$(cat server)" start'])(
    'is told from: %s',
    async (command) => {
      const { box } = await personsSession();
      expect(await claudeAgent(box).before('Bash', { command })).toEqual({});
    },
  );
});

describe("an agent's script", () => {
  test('stays an agent for every operation, with no variable left', async () => {
    const { box, id } = await personsSession();
    const agent = await launch(box, 'runner');
    const operations = [`closeout ${id}`, 'off', 'uninstall', 'doctor --fix', 'merge x', 'sink enable x'];
    box.write('go.sh', operations.map((words) => `env -i PATH="$PATH" session-guard ${words}\n`).join(''));
    expect((await agent.runs('sh go.sh')).match(/An agent may not/g)).toHaveLength(operations.length);
    expect(box.events(id, 'refused')).toMatchObject([{ agent: agent.id }]);
  });

  test.each([
    ['claude', 'exec sh go.sh'],
    ['runner', 'exec env -i PATH="$PATH" sh go.sh'],
    ['runner', 'env -i ./go.sh'],
  ])('is known by its client alone when it replaces its shell: %s, %s', async (name, command) => {
    const { box, id } = await personsSession();
    const script = `#!/bin/sh\nexec env -i PATH='${box.env.PATH}' session-guard closeout ${id}`;
    fs.chmodSync(box.write('go.sh', script), 0o755);
    expect(await (await launch(box, name)).runs(command)).toContain('An agent may not');
  });

  test('cannot tell the library that it is a person', async () => {
    const { box, id } = await personsSession();
    const agent = await launch(box, 'runner');
    const { buildSync } = await import('esbuild');
    const contents = `import { openGuard } from './src/agents/guard.ts';
      console.log(openGuard({ env: {}, actor: { kind: 'person', via: 'terminal' } }).actor.kind);`;
    const stdin = { contents, resolveDir: PACKAGE };
    buildSync({
      stdin,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      outfile: box.path('who.cjs'),
      logLevel: 'silent',
    });
    expect(await agent.runs('node who.cjs')).toBe('agent\n');
    expect((await box.sh('node who.cjs')).stdout).toBe('person\n');
    expect(box.activeIds()).toEqual([id]);
  });

  test("cannot borrow the owner's id", async () => {
    const { box, id } = await personsSession();
    await closeout(box.guard(), { id });
    await claudeAgent(box, { conversation: 'owner' }).bash('session-start mine');
    box.write('go.sh', 'CLAUDE_CODE_SESSION_ID=owner session-closeout\n');
    expect(await (await launch(box, 'runner')).runs('sh go.sh')).toContain('may not close out');
  });

  test('is a script in a workspace that does not know the agent', async () => {
    const [{ box }, other] = [await personsSession(), await personsSession()];
    box.write('go.sh', `env -i PATH="$PATH" session-guard -C ${other.box.root} closeout\n`);
    await (await launch(box, 'claude')).runs('sh go.sh');
    expect(other.box.events(other.id, 'ended')).toMatchObject([{ agent: 'script' }]);
  });

  test.each([
    ['runner', 'sh .session-guard/hooks/run.sh claude < payload.json'],
    [
      'runner',
      'cd / && env -i PATH="$PATH" CLAUDE_CODE_SESSION_ATTENDED=1 session-guard hook claude < "$OLDPWD/payload.json"',
    ],
    [
      'runner',
      `sh -c '${hookLine(hostNamed('claude'), 'project').command.replaceAll("'", "'\\''")}' < payload.json`,
    ],
    ['claude', 'exec sh .session-guard/hooks/run.sh claude < payload.json'],
  ])("cannot send a person's slash command: %s, %#", async (name, line) => {
    const { box, id } = await personsSession();
    forge(box, TYPED_CLOSEOUT);
    box.write('go.sh', `${line}\n`);
    expect(await (await launch(box, name)).runs('sh go.sh')).toContain("in a person's name");
    expect(box.activeIds()).toEqual([id]);
  });

  test("cannot ask the hook for a dialog's secret", async () => {
    const { box } = await personsSession();
    forge(box, {
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'session-closeout' },
    });
    box.write('go.sh', 'sh .session-guard/hooks/run.sh claude < payload.json\n');
    expect(await (await launch(box, 'runner')).runs('sh go.sh')).toContain('"deny"');
  });
});

describe("while an agent's call is open", () => {
  test.each([
    ['claude', (box) => box.sh.bind(box)],
    ['runner', (_box, agent) => agent.child],
  ])('a real script closes out by id, beside %s', async (name, shell) => {
    const { box, id } = await personsSession();
    const agent = await launch(box, name);
    await agent.before('Bash', { command: 'sleep 100' });
    await shell(box, agent)(`session-closeout ${id}`);
    expect(box.events(id, 'ended')).toMatchObject([{ agent: 'script' }]);
  });

  test('a person who interrupted it gets the dialog, and can type the command', async () => {
    const { box, id } = await personsSession();
    const agent = await launch(box, 'claude');
    expect((await agent.before('Bash', { command: 'session-closeout' })).permissionDecision).toBe('ask');
    await agent.typed('session-closeout');
    expect(box.events(id, 'ended')).toMatchObject([{ agent: 'person' }]);
  });
});

test('an approval serves only the conversation that asked for it', async () => {
  const { box, id } = await personsSession();
  const asker = claudeAgent(box, { env: ATTENDED });
  const { command } = (await asker.before('Bash', { command: 'session-closeout' })).updatedInput;
  for (const other of ['other', '']) expect((await box.sh(command, { env: shellOf(other) })).code).toBe(1);
  expect(box.activeIds()).toEqual([id]);
  expect((await box.sh(command, { env: shellOf('main') })).code).toBe(0);
});

describe('a payload that does not say who or where', () => {
  const ODD = [undefined, null, '', '  ', 7, true, [], {}, '../..', 'a\nb', 'x'.repeat(5000)];
  const bash = {
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command: 'rm -rf sessions' },
  };
  const PAYLOADS = {
    claude: bash,
    codex: bash,
    copilot: { ...bash, timestamp: 1 },
    cursor: { ...bash, hook_event_name: 'preToolUse', tool_name: 'Shell', cursor_version: '2' },
    gemini: { ...bash, hook_event_name: 'BeforeTool', tool_name: 'run_shell_command' },
    opencode: { hook: 'tool.execute.before', input: { tool: 'bash' }, output: { args: bash.tool_input } },
  };

  test.each(Object.keys(PAYLOADS))('is judged all the same for %s', async (host) => {
    const { box } = await personsSession();
    for (const odd of ODD) {
      const ids = { session_id: odd, conversation_id: odd, agent_id: odd, parent_session_id: odd };
      const payload = { ...PAYLOADS[host], ...ids, cwd: typeof odd === 'string' && odd ? box.root : odd };
      const answer = await runHook(host, JSON.stringify(payload), { ...box.env, PWD: box.root });
      expect(answer, JSON.stringify(odd)).toContain('would remove or move sessions');
    }
  });

  test('gets no dialog, and an odd subagent id still makes a subagent', async () => {
    const { box } = await personsSession();
    const command = 'session-closeout';
    const nameless = claudeAgent(box, { conversation: '', env: ATTENDED });
    expect((await nameless.before('Bash', { command })).permissionDecision).toBe('deny');
    const odd = claudeAgent(box, { id: 7, env: ATTENDED });
    expect((await odd.before('Bash', { command })).permissionDecisionReason).toContain('subagent');
  });
});

test.each(['QWEN_CODE', 'PI_CODING_AGENT'])('%s marks an agent', async (name) => {
  const { box, id } = await personsSession();
  await expect(closeout(box.guard({ env: { [name]: '1' } }), { id })).rejects.toThrow('An agent may not');
});

test.each([
  ['project', hookLine(hostNamed('claude'), 'project').command],
  ['user', hookLine(hostNamed('claude'), 'user').command],
  ['plugin', hookLine(hostNamed('claude'), 'plugin').command],
  [
    'cmd-ready',
    hookLine({ ...hostNamed('claude'), wiring: { windowsShell: 'cmd-or-powershell' } }, 'project').command,
  ],
])("the %s hook line counts as the hook's own process", (_scope, line) => {
  const commands = [
    'node /p/dist/hook.cjs claude',
    'bash --posix -p /My Drive/hooks/run.sh claude',
    'sh /My Drive/hooks/run.sh claude',
    `/bin/sh -c ${line}`,
    'claude',
  ];
  expect(originOfHook(commands.map((command) => ({ command })))).toEqual({
    launchers: [{ command: 'claude' }],
    byHookLine: true,
  });
});

test('ancestry is read from the output of ps', () => {
  const table = `    1     0 Mon Jan  5 09:00:00 2026     /sbin/launchd
  501     1 Mon Jan  5 09:10:00 2026     /bin/zsh -c A=1 make
  502   501 Mon Jan  5 09:10:01 2026     node cli
  503     1 Mon Jan  5 09:10:02 2026     other\n`;
  const withEnv = '    1 /sbin/launchd\n  501 /bin/zsh -c A=1 make CLAUDECODE=1 B=x y\n  502 node cli C=2\n';
  expect(ancestryByPs(502, ([mode]) => (mode === 'eww' ? withEnv : table))).toEqual([
    { stamp: '502 Mon Jan  5 09:10:01 2026', command: 'node cli', env: { C: '2' } },
    {
      stamp: '501 Mon Jan  5 09:10:00 2026',
      command: '/bin/zsh -c A=1 make',
      env: { CLAUDECODE: '1', B: 'x' },
    },
    { stamp: '1 Mon Jan  5 09:00:00 2026', command: '/sbin/launchd', env: {} },
  ]);
});
