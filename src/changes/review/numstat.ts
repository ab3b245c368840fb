// Git's own line counts for many pairs of texts, in one run. Another diff algorithm would not always agree with `diff`.
import fs from 'node:fs';
import path from 'node:path';
import type { ProjectGit } from '../commit/project-git.js';
import type { LineCounts } from './types.js';

export class Numstat {
  private readonly wanted = new Map<string, LineCounts>();

  constructor(private readonly git: ProjectGit) {}

  /** The counts are 0 until `count` has run. Equal pairs have the same `key`. */
  request(key: string, old: Buffer | undefined, fresh: Buffer | undefined): LineCounts {
    const known = this.wanted.get(key);
    if (known) return known;
    for (const [side, bytes] of Object.entries({ old, fresh })) {
      const folder = path.join(this.git.scratch, side);
      if (this.wanted.size === 0) fs.mkdirSync(folder);
      if (bytes) fs.writeFileSync(path.join(folder, String(this.wanted.size)), bytes);
    }
    const counts = { added: 0, removed: 0 };
    this.wanted.set(key, counts);
    return counts;
  }

  count(): void {
    if (this.wanted.size === 0) return;
    const all = [...this.wanted.values()];
    const options = ['--no-index', '--numstat', '-z', '--no-renames', '--diff-algorithm=myers'];
    const output = this.git.text(['diff', ...options, 'old', 'fresh'], {
      cwd: this.git.scratch,
      mayExitWith: 1,
    });
    for (const [, added, removed, index] of output.matchAll(
      /(\d+)\t(\d+)\t\0?(?:\/dev\/null\0)?[a-z]+\/(\d+)/g,
    ))
      Object.assign(all[Number(index)] ?? {}, { added: Number(added), removed: Number(removed) });
  }
}
