import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../lib/environment.js';

/** A program's full path. A relative folder in PATH is skipped, since it would find a program of the project's. */
export function programOnPath(name: string, env: Environment): string | undefined {
  const isWindows = process.platform === 'win32';
  // Windows spells it `Path`, and a copy of the environment minds the case.
  return (env.PATH ?? (isWindows ? (env.Path ?? '') : '/usr/bin:/bin'))
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, isWindows && !/\.exe$/i.test(name) ? `${name}.exe` : name))
    .find((file) => fs.existsSync(file));
}
