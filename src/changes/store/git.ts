import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../lib/environment.js';
import { errnoOf, GuardError } from '../../lib/errors.js';
import { exists, uniqueToken } from '../../workspace/files.js';
import { programOnPath } from '../../workspace/programs.js';
import { childProcess } from './builtins.js';
import type { ChangeRecord } from './location.js';

export interface GitOptions {
  /** Bytes, or the descriptor of a file. */
  input?: Buffer | string | number;
  timeout?: number;
}

/** Past this a hook gives up on git, so that the agent's call is not held up. */
const TIMEOUT_MS = 10_000;

export function findGit(env: Environment): string | undefined {
  return programOnPath('git', env);
}

/** Runs git on the private store, with the checkout as its working tree. */
export function storeGit(record: ChangeRecord, args: string[], options: GitOptions = {}): Buffer {
  const place = {
    GIT_DIR: record.store,
    GIT_WORK_TREE: record.checkout,
    GIT_INDEX_FILE: path.join(record.local, 'index'),
  };
  return run(record, place, args, options);
}

/** Asks the project's repository. Use only commands that write nothing and run no filter. */
export function projectGit(record: ChangeRecord, args: string[], options: GitOptions = {}): Buffer {
  const { repository } = record;
  if (!repository) return Buffer.alloc(0);
  return run(record, { GIT_DIR: repository.gitDir, GIT_WORK_TREE: repository.top }, args, options);
}

export function isTimeout(error: unknown): boolean {
  return error instanceof GuardError && error.facts.timedOut === true;
}

function run(
  record: ChangeRecord,
  place: Environment,
  args: string[],
  { input, timeout = TIMEOUT_MS }: GitOptions,
): Buffer {
  const program = findGit(record.env);
  if (!program)
    throw new GuardError('unsupported', 'The record of changes needs git, which is not on the PATH.');
  const inherited = Object.entries(record.env).filter(
    ([name]) => !/^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    ...place,
    GIT_OPTIONAL_LOCKS: '0',
    GIT_LITERAL_PATHSPECS: '1',
    // A partial clone must not fetch. The second setting stops a git that is too old to know the first.
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
    LC_ALL: 'C',
  };
  const { error, status, stdout, stderr } = withStdin(input, (stdin) =>
    childProcess().spawnSync(program, ['-c', 'core.fsmonitor=', ...args], {
      cwd: exists(record.checkout) ? record.checkout : record.store,
      env,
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
  if (status === 0) return stdout;
  const reason = error?.message ?? stderr.toString().trim().split('\n').at(-1);
  throw new GuardError('io', `git ${args[0]} failed: ${reason}`, { cause: error });
}

/** Input goes through a file, because Codex's sandbox does not let Node write to a child's pipe. */
function withStdin<T>(input: GitOptions['input'], use: (stdin: number | 'ignore') => T): T {
  if (input === undefined || typeof input === 'number') return use(input ?? 'ignore');
  const descriptor = openUnnamed(os.tmpdir());
  try {
    writeAt(descriptor, Buffer.from(input), 0);
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A scratch file with no name, so that a kill leaves nothing behind. */
export function openUnnamed(folder: string): number {
  const file = path.join(folder, `.tmp-${uniqueToken()}`);
  const descriptor = fs.openSync(file, 'wx+', 0o600);
  fs.unlinkSync(file);
  return descriptor;
}

/** Leaves the descriptor's own position at the start, where a child will begin to read. */
export function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += fs.writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

/** The objects in the output of `git cat-file --batch`, in the order asked for; undefined for a missing one. */
export function parseBatch(output: Buffer): (Buffer | undefined)[] {
  const objects: (Buffer | undefined)[] = [];
  for (let start = 0; start < output.length; ) {
    const body = output.indexOf(10, start) + 1;
    const size = /^[\da-f]+ \w+ (\d+)\n$/.exec(output.toString('latin1', start, body))?.[1];
    objects.push(size === undefined ? undefined : output.subarray(body, body + Number(size)));
    start = size === undefined ? body : body + Number(size) + 1;
  }
  return objects;
}
