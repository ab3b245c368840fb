// What a package answers when a script uses it, as lists of small facts. A later version must keep every one.
// The steps are part of what was frozen: to cover something new, write a new test.
import fs from 'node:fs';
import path from 'node:path';

const CONFIG = { sinks: [{ name: 'copy', type: 'command', command: ['sh', '-c', 'cat >/dev/null'] }] };
const RIVAL = 'sessions/session-20250101-090000-rival';
const TRANSCRIPT = {
  type: 'user',
  uuid: 'u1',
  parentUuid: null,
  sessionId: 'c1',
  timestamp: '2025-03-01T09:00:00.000Z',
  message: { role: 'user', content: 'Remember the quince.' },
};

/** Programs branch on these, so their values are pinned too. */
const BRANCHED_ON = /\.(ok|code|status|exitCode|ended|created|state|role|decision|action)$/;

/** Every key of a value, by its path and with its type. A null says only that its key is there. */
function shapeOf(value, at = '') {
  if (value === undefined || typeof value === 'function') return [];
  if (value === null) return [at];
  if (typeof value !== 'object') return [at, `${at}: ${BRANCHED_ON.test(at) ? value : typeof value}`];
  if (Array.isArray(value)) return [at, `${at}: array`, ...value.flatMap((item) => shapeOf(item, `${at}[]`))];
  return [at, ...Object.entries(value).flatMap(([key, field]) => shapeOf(field, `${at}.${key}`))];
}

const distinct = (facts) => [...new Set(facts)].filter(Boolean);

function workspace(root) {
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(`${root}/${name}`), { recursive: true });
    fs.writeFileSync(
      `${root}/${name}`,
      `${typeof content === 'string' ? content : JSON.stringify(content)}\n`,
    );
  };
  const folderOf = (topic) =>
    `sessions/${fs.readdirSync(`${root}/sessions`).find((id) => id.endsWith(`-${topic}`))}`;
  write('.session-guard/config.json', CONFIG);
  write('c1.jsonl', { ...TRANSCRIPT, cwd: root });
  return {
    addArtifact: () => write(`${folderOf('first')}/artifacts/docs/plan.md`, '- [ ] Plant it'),
    addRival: () => write(`${RIVAL}/metadata.json`, { status: 'active' }),
    deleteFirst: () => fs.rmSync(`${root}/${folderOf('first')}`, { recursive: true }),
    spoilConfig: () => write('.session-guard/config.json', { idleTimeout: true }),
  };
}

/** Words are split at spaces, so tabs hold a quoted one together. A step in camel case is a change made by hand. */
const COMMAND_STEPS =
  `env; nonsense; init --host claude --dry-run; init --host claude; start first; start second;
  start second --force; ensure; addArtifact; check first; check other; env --agent helper; exec -- false;
  explain sessions/current/a.md; explain --shell rm\t-r\tsessions; pre-write artifacts/a.md;
  promote plan.md; promote plan.md; claim src/** --ttl 1h --reason mine; claims; status; statusline; release;
  history import c1.jsonl; history sync; history list; history show; history search quince; history export;
  sink enable copy; sink list; sink flush; sink disable copy; off; on; show; show nothing; log;
  addRival; doctor; doctor --fix --keep first; merge rival; closeout; closeout first --summary Done; deleteFirst;
  restore first; resume first; closeout first; next second --note Onward; archive --dry-run; archive; list --all;
  stats --since 7d; report --out page.html; uninstall; spoilConfig; list`.split(/;\s+/);

/** The exit code and the JSON of each command, in one workspace from `init` to `uninstall`. `run` runs the CLI. */
export async function observedCommands(run, { root }) {
  const byHand = workspace(root);
  const observed = {};
  for (const [index, step] of COMMAND_STEPS.entries()) {
    if (byHand[step]) {
      byHand[step]();
      continue;
    }
    const words = step.split(' ');
    const args = words.toSpliced(words.includes('--') ? words.indexOf('--') : words.length, 0, '--json');
    const { code, stdout } = await run(args);
    observed[`${index} ${step}`] = distinct([`exit ${code}`, ...valuesIn(stdout).flatMap((v) => shapeOf(v))]);
  }
  return observed;
}

/** One JSON document, or one on each line. */
function valuesIn(text) {
  try {
    return [JSON.parse(text)];
  } catch {
    return text.split('\n').flatMap((line) => (/^\{.*\}$/.test(line) ? JSON.parse(line) : []));
  }
}

const MESSAGE = { id: 'm1', role: 'user', text: 'A quince' };
const approve = () => true;

/** Each is a function's name, and its arguments after the guard. */
const LIBRARY_STEPS = [
  ['environment'],
  ['init', { hosts: ['claude'] }],
  ['inspectInstall'],
  ['start', 'first'],
  ['start', 'second'],
  ['ensure'],
  ['addArtifact'],
  ['check', 'first'],
  ['environment'],
  ['enrol', 'helper'],
  ['exec', ['false'], { agent: 'child' }],
  ['explain', 'sessions/current/a.md'],
  ['explainShell', 'rm -rf sessions'],
  ['preWrite', 'artifacts/a.md'],
  ['promote', 'plan.md', 'kept.md'],
  ['claim', ['src/**'], { ttl: '1h', reason: 'mine' }],
  ['listClaims'],
  ['status'],
  ['statusline'],
  ['release'],
  ['history.import', ['c1.jsonl']],
  ['history.append', 'c2', MESSAGE],
  ['history.replace', 'c2', [MESSAGE]],
  ['history.sync'],
  ['history.list'],
  ['history.load', 'c2'],
  ['history.latest'],
  ['history.search', 'quince'],
  ['history.export'],
  ['enableSink', 'copy'],
  ['listSinks'],
  ['flushSinks'],
  ['disableSink', 'copy'],
  ['pauseHooks', false],
  ['show'],
  ['log'],
  ['addRival'],
  ['doctor'],
  ['fix', { keep: 'first' }],
  ['merge', 'rival'],
  ['closeout', { summary: 'Done' }],
  ['deleteFirst'],
  ['restore', 'first'],
  ['resume', 'first'],
  ['next', 'second', { note: 'Onward', carry: ['docs'], promote: [{ artifact: 'plan.md' }], approve }],
  ['start', 'third', { approve }],
  ['archive', {}],
  ['list', { archived: true }],
  ['stats', { since: '7d' }],
  ['report', { out: 'page.html' }],
  ['uninstall', {}],
];

/** The result or the error of each function, and whether it came as a promise. */
export async function observedLibrary(library, { root, env }) {
  const byHand = workspace(root);
  const guard = library.openGuard({ cwd: root, env, actor: { kind: 'person', via: 'terminal' } });
  const observed = {};
  for (const [index, [name, ...args]] of LIBRARY_STEPS.entries()) {
    if (byHand[name]) {
      byHand[name]();
      continue;
    }
    const facts = [];
    try {
      const returned = name.split('.').reduce((holder, key) => holder[key], library)(guard, ...args);
      facts.push(returned instanceof Promise ? 'promise' : 'no promise');
      const result = await returned;
      facts.push('succeeds', ...shapeOf(result?.[Symbol.iterator] && result.next ? [...result] : result));
    } catch (error) {
      if (!(error instanceof library.GuardError)) throw error;
      facts.push('fails', ...shapeOf({ ...error, exitCode: error.exitCode }));
    }
    observed[`${index} ${name}`] = distinct(facts);
  }
  return observed;
}
