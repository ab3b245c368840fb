import { namesIn } from '../git.js';

/** The command whose output `parseStatus` reads. Further options and pathspecs may follow it. */
export const STATUS_COMMAND = ['status', '--porcelain=v2', '-z', '--untracked-files=all', '--no-renames'];

/**
 * A file that differs between HEAD, the index and the working tree. Each version is `<mode>:<blob id>`, or undefined
 * where the file is absent. The working tree is not hashed: its version is `edited` if it differs from the index.
 */
export interface StatusEntry {
  /** Relative to the top of the repository. An untracked nested repository ends in a slash. */
  path: string;
  head: string | undefined;
  /** `intended` after `git add -N`. */
  index: string | undefined;
  work: string | undefined;
  unmerged?: true;
}

/** Git writes a mode of zeros for a file that is absent. */
export function versionOf(mode = '', blob = ''): string | undefined {
  return /^0+$/.test(mode) ? undefined : `${mode}:${blob}`;
}

export function parseStatus(output: string): StatusEntry[] {
  const files = new Map<string, StatusEntry>();
  for (const entry of namesIn(output)) {
    const fields = entry.split(' ');
    const [kind, state = ''] = fields;
    const path = fields.slice(kind === '1' ? 8 : kind === 'u' ? 10 : 1).join(' ');
    if (kind === '?') {
      // After `git rm --cached`, a file is listed twice: as deleted, and then as untracked.
      files.set(path, { path, head: files.get(path)?.head, index: undefined, work: 'edited' });
    } else if (kind === 'u') {
      const head = versionOf(fields[4], fields[8]);
      files.set(path, { path, head, index: undefined, work: 'edited', unmerged: true });
    } else if (kind === '1') {
      const index = state === '.A' ? 'intended' : versionOf(fields[4], fields[7]);
      const work = state[1] === '.' ? index : state[1] === 'D' ? undefined : 'edited';
      files.set(path, { path, head: versionOf(fields[3], fields[6]), index, work });
    }
  }
  return [...files.values()];
}
