import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { exists } from './files.js';
import { upward } from './paths.js';

/** The installed package's folder, whether this code runs from `src/`, from `dist/lib/` or from a bundle. */
export function packageRoot(): string {
  for (const folder of upward(path.dirname(fileURLToPath(import.meta.url)))) {
    if (exists(path.join(folder, 'package.json'))) return folder;
  }
  throw new Error('session-guard is installed without its package.json');
}

export function packageVersion(): string {
  return JSON.parse(fs.readFileSync(path.join(packageRoot(), 'package.json'), 'utf8')).version;
}
