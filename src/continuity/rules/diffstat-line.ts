import { shortName } from '../../agents/identity.js';
import type { Diffstat } from '../../changes/diffstat.js';
import { firstFew, plural } from '../../lib/text.js';

const MAX_FILES = 10;

type Escape = (text: string) => string;

/** One agent's totals and its largest changes. The two functions make a name and a path safe where it is shown. */
export function diffstatLine(
  { agent, files, uncountedFiles }: Diffstat,
  safeName: Escape,
  safePath: Escape,
): string {
  const total = (key: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[key], 0);
  const bySize = files.toSorted((a, b) => b.added + b.removed - a.added - a.removed);
  const largest = firstFew(
    bySize,
    MAX_FILES,
    ({ path, added, removed }) => `${safePath(path)} +${added} -${removed}`,
  );
  const who = agent ? safeName(shortName(agent)) : 'a person, a script or several agents';
  const parts = [
    files.length > 0 &&
      `+${total('added')} -${total('removed')} in ${plural(files.length, 'file')} (${largest.join(', ')})`,
    uncountedFiles &&
      `${plural(uncountedFiles, 'file')} not counted (past the size limit, or no longer kept)`,
  ];
  return `${who}: ${parts.filter(Boolean).join('; ')}`;
}
