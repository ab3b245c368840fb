import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../lib/environment.js';
import { ignoringErrors } from '../../lib/errors.js';
import { listFolder, lstatOf } from '../../workspace/files.js';

const PREFIX = 'session-guard-diff-';
/** Age is the only sign that a folder's process is gone, since one in a sandbox cannot be seen from outside it. */
const ABANDONED_MS = 60 * 60_000;

/** Runs `work` with a private folder that is then deleted, along with any that a killed command has left. */
export function withTemporaryFolder<T>(env: Environment, work: (folder: string) => T): T {
  const parent = env.TMPDIR || os.tmpdir();
  const folder = fs.mkdtempSync(path.join(parent, PREFIX));
  try {
    ignoringErrors(() => removeAbandoned(parent, fs.statSync(folder)));
    return work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function removeAbandoned(parent: string, fresh: fs.Stats): void {
  for (const { name } of listFolder(parent)) {
    const stats = name.startsWith(PREFIX) ? lstatOf(path.join(parent, name)) : undefined;
    if (stats?.uid === fresh.uid && fresh.mtimeMs - stats.mtimeMs > ABANDONED_MS)
      fs.rmSync(path.join(parent, name), { recursive: true, force: true });
  }
}
