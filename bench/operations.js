// Times every command, library function and MCP tool, on a small and a large workspace. The lists come from the
// definitions, so a new operation is timed without arguments, or fails its row until it has a case below.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { writeBulkHistory } from '../test/support/bulk-history.js';
import { checkoutWith, fileName, storeHistory } from './support/checkout.js';
import { CLI, emptyNode, inScratch, PACKAGE, quantile, scaled } from './support/measure.js';

const library = await import(`${PACKAGE}dist/lib/index.js`);
const { loadAllCommands } = await import(`${PACKAGE}dist/lib/entry/catalog.js`);

const SIZES = {
  small: { sessions: 5, files: 20, conversations: 2 },
  large: { sessions: scaled(1000), files: scaled(2000, 20), conversations: scaled(100) },
};
const [EVENTS_PER_SESSION, EDITS_PER_FILE, MESSAGES_PER_CONVERSATION] = [50, 5, 100];
const ROUNDS = scaled(3);
const FILE = fileName(7);
/** The first of the stored history's agents, whose lines rest on no other's. */
const AGENT = 'agent-0-of';
const SUBJECTS = [
  'the retry limit',
  'the token refresh',
  'the flaky upload test',
  'the cache key',
  'the schema',
];

/** These take no guard. They are timed as a part of `hook`, or do no work on a workspace. */
const NOT_TIMED = [
  'GuardError',
  'openGuard',
  'runHook',
  'agentSdkHooks',
  'guardQuery',
  'maskSecrets',
  'sessionJson',
];
/** These run until they are stopped. `history sync` is one pass of `watch`. */
const ENDLESS = ['watch', 'history.follow'];

let serial = 0;

function messages(count) {
  return Array.from({ length: count }, (_, index) => ({
    id: `message-${++serial}`,
    role: index % 2 ? 'assistant' : 'user',
    text: `${index % 2 ? 'I changed' : 'Please look at'} ${SUBJECTS[serial % SUBJECTS.length]} in ${fileName(serial % 2000)}, and ran the tests.`,
  }));
}

// Steps that put the workspace in the state that an operation needs. Each returns what the operation is given.
const activeSession = async (guard) => (await library.ensure(guard, 'bench')).session;
const endedSession = async (guard) => {
  const { id } = await activeSession(guard);
  await library.closeout(guard, { id });
  return id;
};
const deletedSession = async (guard) => {
  const { path } = await activeSession(guard);
  const id = await endedSession(guard);
  fs.rmSync(path, { recursive: true });
  return id;
};
const duplicateSession = async (guard) => {
  const id = await endedSession(guard);
  await activeSession(guard);
  return id;
};
const newArtifact = async (guard) => {
  const name = `note-${++serial}.md`;
  fs.writeFileSync(`${(await activeSession(guard)).path}/artifacts/${name}`, 'A note.\n');
  return name;
};
const newTranscript = async (guard, { base }) => {
  await activeSession(guard);
  const sessionId = `imported-${++serial}`;
  const lines = messages(20).map(({ id, role, text }) =>
    JSON.stringify({
      type: role,
      uuid: id,
      parentUuid: null,
      sessionId,
      timestamp: new Date(),
      message: { role, content: text },
    }),
  );
  fs.writeFileSync(`${base}/${sessionId}.jsonl`, `${lines.join('\n')}\n`);
  return `${base}/${sessionId}.jsonl`;
};
const activeId = async (guard) => (await activeSession(guard)).id;
const enabledSink = (guard) => library.enableSink(guard, 'copy');

/** The arguments of each command that needs any, and the step that comes before it. */
const COMMANDS = {
  init: [() => ['--host', 'claude']],
  uninstall: [() => ['--dry-run']],
  start: [() => [`topic ${++serial}`], endedSession],
  resume: [(id) => [id], endedSession],
  check: [(id) => [id], activeId],
  exec: [() => ['true']],
  tell: [() => ['all', 'The schema is frozen.']],
  explain: [() => [FILE]],
  promote: [(name) => [name], newArtifact],
  claim: [() => ['docs/**']],
  'pre-write': [() => ['artifacts/a.md']],
  hook: [() => ['claude']],
  blame: [() => [FILE]],
  diff: [() => ['--agent', AGENT]],
  commit: [() => ['--agent', AGENT, '--dry-run']],
  undo: [() => [FILE, '--dry-run']],
  next: [() => [`topic ${++serial}`], endedSession],
  report: [() => ['--out', '../report.html', '--changes']],
  completion: [() => ['bash']],
  recall: [() => ['what about the retry limit']],
  'history search': [() => ['token refresh']],
  'history import': [(file) => [file], newTranscript],
  'history forget': [() => ['a text that nothing holds', '--dry-run']],
  acp: [() => ['cat']],
  'sink enable': [() => ['copy']],
  'sink disable': [() => ['copy']],
  'sink flush': [() => [], enabledSink],
  merge: [(id) => [id], duplicateSession],
  restore: [(id) => [id], deletedSession],
  archive: [(id) => [id], endedSession],
};

/** The same for the library, where the arguments differ from the command's. */
const FUNCTIONS = {
  ...COMMANDS,
  init: [() => [{ hosts: ['claude'] }]],
  uninstall: [() => [{ dryRun: true }]],
  pauseHooks: [() => [false]],
  exec: [() => [['true']]],
  explainShell: [() => ['git reset --hard']],
  claim: [() => [['docs/**']]],
  preWrite: COMMANDS['pre-write'],
  undo: [() => [{ paths: [FILE], dryRun: true }]],
  diff: [() => [{ agent: AGENT }]],
  commit: [() => [{ agent: AGENT, dryRun: true }]],
  forgetChanges: [() => [[FILE], { dryRun: true }]],
  report: [() => [{ out: '../report.html', changes: true }]],
  'history.append': [() => ['chat-0', messages(2)]],
  'history.replace': [() => ['replaced', messages(20)]],
  'history.search': COMMANDS['history search'],
  'history.import': [(file) => [[file]], newTranscript],
  'history.forget': [() => [{ text: 'a text that nothing holds' }, { dryRun: true }]],
  acp: [
    () => [['cat'], { input: Readable.from([]), output: new Writable({ write: (_, __, done) => done() }) }],
  ],
  enableSink: COMMANDS['sink enable'],
  disableSink: COMMANDS['sink disable'],
  flushSinks: COMMANDS['sink flush'],
  archive: [(id) => [{ ids: [id] }], endedSession],
};

const TOOLS = {
  recall: [() => [{ question: 'what about the retry limit' }]],
  blame: [() => [{ path: FILE }]],
  diff: [() => [{ agent: AGENT }]],
};

async function workspaceOf(scratch, name, { sessions, files, conversations }) {
  const checkout = checkoutWith(scratch, name, files, EDITS_PER_FILE);
  storeHistory(checkout);
  writeBulkHistory(checkout.root, sessions, EVENTS_PER_SESSION);
  const sinks = [{ name: 'copy', type: 'command', command: ['sh', '-c', 'cat >/dev/null'] }];
  fs.writeFileSync(`${checkout.root}/.session-guard/config.json`, JSON.stringify({ sinks }));
  const open = () => library.openGuard({ ...checkout.options, actor: { kind: 'person', via: 'terminal' } });
  for (let index = 0; index < conversations; index++)
    library.history.append(open(), `chat-${index}`, messages(MESSAGES_PER_CONVERSATION));
  await library.doctor(open());
  return { base: scratch.base, options: checkout.options, open };
}

/** Each front end's operations, as `[label, case, run]`. */
async function operationsIn({ options, open }, client) {
  const commands = (await loadAllCommands()).filter(({ name }) => !ENDLESS.includes(name));
  const runCommand = (name, args) => {
    const ran = spawnSync(process.execPath, [CLI, ...name.split(' '), ...args], {
      ...options,
      input: '',
      maxBuffer: 1 << 28,
    });
    // `doctor` exits 1 when it has something to say.
    if (ran.status > (name === 'doctor' ? 1 : 0)) throw new Error(`${name} failed: ${ran.stderr}`);
  };
  const { history, ...others } = library;
  const functions = [
    ...Object.entries(others),
    ...Object.entries(history).map(([name, call]) => [`history.${name}`, call]),
  ].filter(([name]) => !NOT_TIMED.includes(name) && !ENDLESS.includes(name));
  const runFunction = async (call, args) => {
    const result = await call(open(), ...args);
    if (typeof result?.next === 'function') Array.from(result);
  };
  const runTool = async (name, input = {}) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(`${name} failed: ${content[0].text}`);
  };
  const { tools } = await client.listTools();
  return [
    ...tools.map(({ name }) => [`MCP \`${name}\``, TOOLS[name], ([input]) => runTool(name, input)]),
    ...commands.map(({ name }) => [`\`${name}\``, COMMANDS[name], (args) => runCommand(name, args)]),
    ...functions.map(([name, call]) => [`\`${name}()\``, FUNCTIONS[name], (args) => runFunction(call, args)]),
  ];
}

/** The median milliseconds of `run`, after a first round that fills the caches. */
async function median(run, prepare) {
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const args = await prepare?.();
    const began = performance.now();
    await run(args);
    if (round > 0) times.push(performance.now() - began);
  }
  return quantile(times, 0.5);
}

async function timeAll(workspace) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp'],
      ...workspace.options,
      stderr: 'ignore',
    }),
  );
  const times = new Map();
  try {
    for (const [label, [argumentsFrom = () => [], before = activeSession] = [], run] of await operationsIn(
      workspace,
      client,
    ))
      times.set(
        label,
        await median(run, async () => argumentsFrom(await before(workspace.open(), workspace))).catch(
          (error) => console.error(`${label}: ${error.message}`) ?? Number.NaN,
        ),
      );
  } finally {
    await client.close();
  }
  return times;
}

export function run() {
  return inScratch(async ({ base, env }) => {
    const scratch = { base, env: { ...env, SESSION_GUARD_SERVER: 'off' } };
    const small = await timeAll(await workspaceOf(scratch, 'small', SIZES.small));
    const large = await timeAll(await workspaceOf(scratch, 'large', SIZES.large));
    const node = await median(emptyNode(scratch).run);
    const rows = [...large]
      .sort(([, a], [, b]) => b - a)
      .map(([work, ms]) => ({
        work,
        figure: `${small.get(work).toFixed(0)} ms small, ${ms.toFixed(0)} ms large`,
        target: '',
        met: Number.isNaN(ms + small.get(work)) ? false : undefined,
      }));
    return [{ work: 'an empty Node process', figure: `${node.toFixed(0)} ms`, target: '' }, ...rows];
  });
}
