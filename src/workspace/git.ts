// The one place that starts git.
import os from 'node:os';
import { callerEnv, oncePerCall, timeLeft } from '../lib/caller.js';
import type { Environment } from '../lib/environment.js';
import { errnoOf, GuardError, ignoringErrors } from '../lib/errors.js';
import { closing, openUnnamed, writeAt } from './descriptors.js';
import { programOnPath } from './programs.js';

export interface GitOptions {
  /** Bytes, or the descriptor of a file. */
  input?: Buffer | string | number;
  /** In milliseconds. Under a hook, its deadline may come sooner. */
  timeout?: number;
}

export interface GitCall extends GitOptions {
  cwd: string;
  /** The caller's environment. Its `GIT_*` variables are dropped, except those that locate git's config. */
  env: Environment;
  /** Variables to set for this call, such as `GIT_DIR`. */
  variables?: Environment;
  /** A status other than 0 that is no failure. */
  mayExitWith?: number;
  /** Makes the error for a failure, from all that git printed. */
  failure?(output: string): Error;
}

const DEFAULT_TIMEOUT_MS = 20_000;

/** Inside one of git's own hooks, variables such as `GIT_DIR` and `GIT_INDEX_FILE` would point git elsewhere. */
const DROPPED_VARIABLE = /^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/i;

/** A clone can hold a folder that looks like a bare repository, whose config could name a program to run. */
const SAFE_OPTIONS = ['-c', 'safe.bareRepository=explicit', '-c', 'core.fsmonitor='];

const SAFE_VARIABLES = {
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone must not fetch. The second setting stops a git that is too old to know the first.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  LC_ALL: 'C',
};

export const findGit = oncePerCall((env: Environment) => programOnPath('git', env));

/** Git's output. Throws a `GuardError` if git is missing, fails or times out. */
export function runGit(args: string[], call: GitCall): Buffer {
  const { cwd, env, variables, input } = call;
  const timeout = timeLeft(call.timeout ?? DEFAULT_TIMEOUT_MS);
  const program = findGit(env);
  if (!program) throw new GuardError('unsupported', 'This needs git, which is not on the PATH.');
  const inherited = Object.entries(env).filter(([name]) => !DROPPED_VARIABLE.test(name));
  // Loaded on use, since most hook calls start no process.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { error, status, stdout, stderr } = withStdin(input, env, (stdin) =>
    spawnSync(program, [...SAFE_OPTIONS, ...args], {
      cwd,
      env: { ...Object.fromEntries(inherited), ...SAFE_VARIABLES, ...variables },
      stdio: [stdin, 'pipe', 'pipe'],
      timeout,
      killSignal: 'SIGKILL',
      maxBuffer: 2 ** 30,
    }),
  );
  if (errnoOf(error) === 'ETIMEDOUT')
    throw new GuardError('io', `git ${args[0]} took more than ${timeout / 1000} s.`, {
      facts: { timedOut: true },
    });
  if (status === 0 || status === call.mayExitWith) return stdout;
  if (call.failure && !error) throw call.failure(`${stdout}${stderr}`);
  const reason = error?.message ?? stderr.toString().trim().split('\n').at(-1);
  throw new GuardError('io', `git ${args[0]} failed: ${reason}`, { cause: error });
}

export function isTimeout(error: unknown): boolean {
  return error instanceof GuardError && error.facts.timedOut === true;
}

/** Git's output as text, or undefined if git is missing or fails, as it does outside a repository. */
export function gitSync(cwd: string, ...args: string[]): string | undefined {
  return ignoringErrors(() => runGit(args, { cwd, env: callerEnv() }).toString());
}

/** The names in the output of a git command that was given `-z`. */
export function namesIn(output = ''): string[] {
  return output.split('\0').filter(Boolean);
}

/** The files under `folder` that git tracks, relative to it. */
export function trackedFiles(folder: string): string[] {
  return namesIn(gitSync(folder, 'ls-files', '-z'));
}

/** Input goes through a file, because Codex's sandbox does not let Node write to a child's pipe. */
function withStdin<T>(input: GitOptions['input'], env: Environment, use: (stdin: number | 'ignore') => T): T {
  if (input === undefined || typeof input === 'number') return use(input ?? 'ignore');
  return closing(openUnnamed(env.TMPDIR || os.tmpdir()), (descriptor) => {
    writeAt(descriptor, Buffer.from(input), 0);
    return use(descriptor);
  });
}
