// Calls that report no end, or that go on after it. What a person saves afterwards must not become the agent's.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { status } from '../../src/index.js';
import { clientPath } from '../support/clients.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { copilot } from './rigs/copilot.js';
import { gemini } from './rigs/gemini.js';
import { opencode, opencode2 } from './rigs/opencode.js';
import { pi } from './rigs/pi.js';
import { qwen } from './rigs/qwen.js';
import { addFile, patchOf } from './rigs/rig.js';
import { screenOf } from './rigs/screen.js';
import { eventually, guarded, play, recordedChanges } from './story.js';

const JOB = 'sh job.sh';
/** It runs until the test lets it go, and then writes a file. */
const JOB_SCRIPT = 'until [ -f "$TMPDIR/go" ]; do sleep 0.1; done; echo made > made.txt\n';

const withArguments = (step, more) =>
  step.args ? { ...step, args: { ...step.args, ...more } } : { ...step, input: { ...step.input, ...more } };

async function withJob(client) {
  const { box } = await guarded([client.name]);
  box.write('job.sh', JOB_SCRIPT.replace('$TMPDIR', box.env.TMPDIR));
  return box;
}

async function certaintiesOf(box, file) {
  return (await recordedChanges(box, file)).map(({ certainty }) => certainty);
}

describe("a person's save is not the agent's", () => {
  const denyInOpenCode = (box) =>
    box.write('opencode.json', { permission: { bash: { 'sh job.sh': 'deny' } } });
  const denyInQwen = { settings: { permissions: { deny: ['run_shell_command(sh job.sh)'] } } };

  test.for([
    {
      client: claude,
      after: 'a denied command',
      options: { args: ['--settings', '{"permissions":{"deny":["Bash(sh job.sh)"]}}'] },
    },
    { client: copilot, after: 'a denied command', options: { args: ['--deny-tool', 'shell(sh)'] } },
    { client: opencode, after: 'a denied command', prepare: denyInOpenCode },
    { client: opencode2, after: 'a denied command in version 2', prepare: denyInOpenCode },
    { client: qwen, after: 'a denied command', options: denyInQwen },
    {
      client: codex,
      after: 'a patch through its shell',
      call: codex.shell(`apply_patch <<'END'\n${patchOf(addFile('a.js', 'a\n'))}END`),
    },
    {
      client: codex,
      after: 'a command that yielded',
      call: withArguments(codex.shell(JOB), { yield_time_ms: 250 }),
    },
  ])('in $client.name, after $after', async ({ client, call = client.shell(JOB), options, prepare }) => {
    const box = await withJob(client);
    prepare?.(box);
    const save = () => {
      box.write('notes.txt', 'By hand\n');
      return client.shell('sh -c true');
    };
    const run = await play(client, box, { ...options, scripts: { main: [call, save, 'Done.'] } });

    expect(run.requests.filter(({ script }) => script)).toHaveLength(3);
    expect(await certaintiesOf(box, 'notes.txt')).toEqual([expect.stringMatching(/^(outside|shared)$/)]);
  });
});

test.for([
  { client: claude, call: withArguments(claude.shell(JOB), { run_in_background: true }) },
  {
    client: claude,
    call: { name: 'Monitor', input: { command: JOB, description: 'The job', timeout_ms: 60_000 } },
    options: { args: ['--allowedTools', 'Monitor'] },
  },
  { client: codex, call: withArguments(codex.shell(JOB), { yield_time_ms: 250 }) },
  { client: copilot, call: withArguments(copilot.shell(JOB), { mode: 'async' }) },
  { client: gemini, call: withArguments(gemini.shell(JOB), { is_background: true }) },
  { client: opencode2, call: withArguments(opencode2.shell(JOB), { background: true }) },
  { client: qwen, call: withArguments(qwen.shell(JOB), { is_background: true }) },
])("what $client.name's $call.name writes in the background is shared", async ({ client, call, options }) => {
  const box = await withJob(client);
  const letItFinish = async () => {
    fs.writeFileSync(`${box.env.TMPDIR}/go`, '');
    // A scan between the file's creation and its text would find two changes.
    await eventually(() => expect(box.read('made.txt')).toBe('made\n'));
    return client.shell('sh -c true');
  };
  await play(client, box, { ...options, scripts: { main: [call, letItFinish, 'Done.'] } });

  expect(await certaintiesOf(box, 'made.txt')).toEqual(['shared']);
});

// Not OpenCode 2: a headless run exits at the failure without waiting for its plugins.
test.for([opencode, pi])('a turn that fails in $name is recorded as failed', async (client) => {
  const { box, id } = await guarded([client.name]);
  const failure = { httpError: { status: 400, body: { error: { message: 'No such model' } } } };
  await client.run(box, { scripts: { main: [failure] } });
  await eventually(() => expect(box.events(id, 'turn-failed')).toHaveLength(1));
});

describe('at a terminal', () => {
  const reaches = (box, state) => eventually(() => expect(status(box.guard()).agents[0]?.state).toBe(state));

  test('Codex waits in a dialog, and is idle once it is interrupted', async () => {
    const { box } = await guarded(['codex']);
    const call = withArguments(codex.shell('touch made'), {
      sandbox_permissions: 'require_escalated',
      justification: 'May I leave the sandbox?',
    });
    const model = await codex.prepare(box, { scripts: { main: [call] } });
    const command = [
      clientPath('codex'),
      '--no-daemon',
      '--dangerously-bypass-hook-trust',
      '--ask-for-approval',
      'on-request',
    ];
    const person = screenOf(box, command, { env: model.env });
    await person.sees('OpenAI Codex');
    await person.submits('SCRIPT:main', () => model.requests.length > 0);
    await person.sees('May I leave the sandbox?');
    await reaches(box, 'waiting');
    await person.chooses('3. No');
    await reaches(box, 'idle');
  });

  test.for([
    { ...opencode, args: [], ready: 'Ask anything' },
    { ...gemini, args: [], ready: 'Type your message' },
    { ...qwen, args: ['--auth-type', 'openai', '--approval-mode', 'default'], ready: 'Type your message' },
  ])('$name waits in a dialog', async (client) => {
    const { box } = await guarded([client.name]);
    box.write('opencode.json', { permission: { bash: 'ask' } });
    const model = await client.prepare(box, { scripts: { main: [client.shell('touch made')] } });
    const program = [client.interpreter?.() ?? [], clientPath(client.name)].flat();
    const person = screenOf(box, ['env', '-u', 'TMUX', '-u', 'TMUX_PANE', ...program, ...client.args], {
      env: model.env,
    });
    await person.sees(client.ready);
    await person.submits('SCRIPT:main', () => model.requests.length > 0);
    await reaches(box, 'waiting');
    expect(box.exists('made')).toBe(false);
  });
});
