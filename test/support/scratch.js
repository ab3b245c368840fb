import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject, onTestFinished } from 'vitest';
import { openGuard } from '../../src/agents/guard.js';
import { CLIENTS } from '../../src/hosts/registry.js';
import { start } from '../../src/lifecycle/start.js';
import { quickHash } from '../../src/workspace/paths.js';
import { cliInProcess, needsOwnProcess, withJson } from './cli.js';
import { killServers } from './servers.js';

export const PACKAGE = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
const EXECUTABLES = ['session-guard', 'session-start', 'session-closeout'];
const CLIENT_COMMANDS = CLIENTS.flatMap(({ program }) => program?.commands ?? []);

/** A folder name that breaks careless quoting. */
export const AWKWARD_NAME = "My Drive/it's $x é";

/**
 * A workspace and a HOME of their own, removed when the test ends. Processes started through it get an
 * environment built from nothing, with the built executables on its PATH. Its hooks use a hook server if `server` is
 * set, as it is for the real clients.
 */
export function scratch({ name = 'ws', git = false, config, server = inject('suite') === 'clients' } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-')));
  const box = new Scratch(base, name);
  if (!server) box.env.SESSION_GUARD_SERVER = 'off';
  onTestFinished(() => {
    killServers(base);
    return remove(base);
  });
  if (git) {
    box.git('init', '--quiet', '--initial-branch=main');
    box.git('commit', '--quiet', '--allow-empty', '--message=Begin');
  }
  if (config) box.write('.session-guard/config.json', config);
  return box;
}

async function remove(folder) {
  const options = { recursive: true, force: true };
  try {
    fs.rmSync(folder, options);
  } catch {
    // A client that is still exiting wrote another file. Only the asynchronous form lists the folder again on a retry.
    await fs.promises.rm(folder, { ...options, maxRetries: 10 });
  }
}

/** The guard looks for clients on the PATH, so a folder that holds the developer's own is replaced by links to the rest. */
function withoutClients(folder) {
  if (!CLIENT_COMMANDS.some((name) => fs.existsSync(`${folder}/${name}`))) return folder;
  const names = fs.readdirSync(folder).filter((name) => !CLIENT_COMMANDS.includes(name));
  const copy = `${PACKAGE}/node_modules/.cache/path/${quickHash([folder, ...names].join('/'))}`;
  if (fs.existsSync(copy)) return copy;
  fs.mkdirSync(path.dirname(copy), { recursive: true });
  const draft = fs.mkdtempSync(`${copy}-`);
  for (const name of names) fs.symlinkSync(`${folder}/${name}`, `${draft}/${name}`);
  try {
    fs.renameSync(draft, copy);
  } catch {
    // Another test's process got there first.
    fs.rmSync(draft, { recursive: true });
  }
  return copy;
}

class Scratch {
  constructor(base, name) {
    this.base = base;
    this.root = path.join(base, name);
    this.home = path.join(base, 'home');
    const [bin, tmp] = [path.join(base, 'bin'), path.join(base, 'tmp')];
    for (const folder of [this.root, this.home, bin, tmp]) fs.mkdirSync(folder, { recursive: true });
    for (const program of EXECUTABLES) fs.symlinkSync(`${PACKAGE}/bin/${program}.cjs`, `${bin}/${program}`);
    fs.writeFileSync(`${this.home}/.gitconfig`, '[user]\nname = Test\nemail = test@example.invalid\n');
    if (process.env.REFTABLE_GIT) {
      fs.symlinkSync(process.env.REFTABLE_GIT, `${bin}/git`);
      fs.appendFileSync(`${this.home}/.gitconfig`, '[init]\ndefaultRefFormat = reftable\n');
    }
    this.env = {
      HOME: this.home,
      TMPDIR: tmp,
      PATH: [bin, ...[path.dirname(process.execPath), '/usr/bin', '/bin'].map(withoutClients)].join(':'),
      LANG: 'C.UTF-8',
    };
  }

  path(...names) {
    return path.resolve(this.root, ...names);
  }

  /** Text and bytes are written as they are, anything else as JSON. */
  write(name, content) {
    const file = this.path(name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(file, raw ? content : `${JSON.stringify(content, null, 2)}\n`);
    return file;
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  readJson(name) {
    return JSON.parse(this.read(name));
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  /** Every file's bytes and every link's target, by path, to compare before and after. */
  snapshot(name = '.') {
    const files = {};
    for (const entry of fs.readdirSync(this.path(name), { recursive: true, withFileTypes: true })) {
      const file = path.join(entry.parentPath, entry.name);
      const key = path.relative(this.path(name), file);
      if (key.startsWith('.git/')) continue;
      if (entry.isFile()) files[key] = fs.readFileSync(file, 'latin1');
      if (entry.isSymbolicLink()) files[key] = `-> ${fs.readlinkSync(file)}`;
    }
    return files;
  }

  sessionIds() {
    return this.exists('sessions')
      ? fs.readdirSync(this.path('sessions')).filter((id) => id.startsWith('session-'))
      : [];
  }

  /** Found as a person's grep would find them, not through the code under test. */
  activeIds() {
    const says = (file) => this.exists(file) && this.read(file).includes('"status": "active"');
    return this.sessionIds().filter((id) => says(`sessions/${id}/metadata.json`));
  }

  events(id, type) {
    const lines = this.read(`sessions/${id}/events.jsonl`).trim().split('\n');
    return lines.map((line) => JSON.parse(line)).filter((event) => !type || event.type === type);
  }

  /** The library, in this process. */
  guard(options = {}) {
    return openGuard({ cwd: this.root, env: this.env, ...options });
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Starts a process. `done` gives `{ code, signal, stdout, stderr, json }`; `output()` is what it printed so far. */
  spawn(program, args, { cwd = '.', env = {}, input } = {}) {
    const child = spawn(program, args, { cwd: this.path(cwd), env: { ...this.env, ...env } });
    onTestFinished(() => child.kill('SIGKILL'));
    const printed = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        printed[stream] += text;
      });
    }
    child.stdin.on('error', () => {});
    if (input !== undefined) child.stdin.end(input);
    const done = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code, signal) => {
        resolve(withJson({ code, signal, ...printed }));
      });
    });
    return { child, done, output: () => printed.stdout + printed.stderr };
  }

  run(program, args, options = {}) {
    return this.spawn(program, args, { input: '', ...options }).done;
  }

  /** `npm test` calls the CLI in this process where it can. The other suites, and `cliProcess`, start the built program. */
  cli(args, options = {}) {
    if (!inject('suite').startsWith('unit') || needsOwnProcess(args, options.env))
      return this.cliProcess(args, options);
    const { cwd = '.', env, input } = options;
    return cliInProcess(args, { cwd: fs.realpathSync(this.path(cwd)), env: { ...this.env, ...env }, input });
  }

  cliProcess(args, options) {
    return this.run('session-guard', args, options);
  }

  sh(script, options) {
    return this.run('sh', ['-c', script], options);
  }

  /** Starts a session as a script would, but in this process, and returns its id. */
  async start(topic = 'parent') {
    return (await start(this.guard(), topic)).session.id;
  }
}
