import path from 'node:path';
import type { Environment } from '../../lib/environment.js';
import { exists } from '../../workspace/files.js';
import { type GitOptions, runGit } from '../../workspace/git.js';
import type { ChangeRecord } from './location.js';

export { findGit, isTimeout } from '../../workspace/git.js';

/** Past this a hook gives up on git, so that the agent's call is not held up. */
const TIMEOUT_MS = 10_000;

/** Runs git on the private store, with the checkout as its working tree and by default its snapshot as the index. */
export function storeGit(
  record: ChangeRecord,
  args: string[],
  options: GitOptions & { index?: string } = {},
): Buffer {
  const place = {
    GIT_DIR: record.store,
    GIT_WORK_TREE: record.checkout,
    GIT_INDEX_FILE: options.index ?? path.join(record.local, 'index'),
  };
  return run(record, place, args, options);
}

/** Asks the project's repository. Use only commands that write nothing and run no filter. */
export function projectGit(record: ChangeRecord, args: string[], options: GitOptions = {}): Buffer {
  const { repository } = record;
  if (!repository) return Buffer.alloc(0);
  return run(record, { GIT_DIR: repository.gitDir, GIT_WORK_TREE: repository.top }, args, options);
}

function run(record: ChangeRecord, location: Environment, args: string[], options: GitOptions): Buffer {
  return runGit(args, {
    cwd: exists(record.checkout) ? record.checkout : record.store,
    env: record.env,
    variables: { ...location, GIT_LITERAL_PATHSPECS: '1' },
    input: options.input,
    timeout: options.timeout ?? TIMEOUT_MS,
  });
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
