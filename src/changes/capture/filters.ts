// A clean filter rewrites a file on its way into a commit, so that the commit's bytes were never on disk. The guard
// runs no filter. It finds the recorded version that the commit was made from, and lets that stand for it.
import type { Version } from '../rules/change.js';
import type { ReadVersion } from '../rules/content.js';
import type { FileHistory } from '../rules/file-history.js';
import { projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { encodeName, splitNames } from '../store/names.js';
import { askAbout } from './project.js';

/** Line ends are left out, since lines are compared without them. */
const CONVERSIONS = ['filter', 'ident', 'working-tree-encoding'];
/** How many versions may have been saved between `git add` and the commit. */
const MOST_TRIED = 10;

/** The paths whose attributes have git convert their contents. */
export function filteredAmong(record: ChangeRecord, paths: string[]): Set<string> {
  if (paths.length === 0) return new Set();
  const input = Buffer.concat(paths.map((path) => encodeName(`${path}\0`)));
  // Each answer is a path, an attribute and its value.
  const fields = splitNames(projectGit(record, ['check-attr', '--stdin', '-z', ...CONVERSIONS], { input }));
  return new Set(
    fields.filter((_, index) => index % 3 === 0 && !/^un(?:specified|set)$/.test(fields[index + 2] ?? '')),
  );
}

/** The version that a filtered file had on disk when it got the contents that `head` has under `path`. */
export function unfilteredVersion(
  record: ChangeRecord,
  { steps, now }: FileHistory,
  { head, path }: { head: string; path: string },
  read: ReadVersion,
): Version | undefined {
  const heads = [...new Set([head, ...steps.flatMap(({ change }) => change?.head ?? [])])];
  const names = heads.map((commit) => `${commit}:${record.repository?.prefix}${path}`);
  const answers = askAbout(record, '--batch-check', names).toString('latin1').split('\n');
  const [id] = answers[0]?.split(' ') ?? [];
  const same = new Set<string | undefined>(heads.filter((_, index) => answers[index] === answers[0]));
  const count = steps.findLastIndex(({ change }) => change && !same.has(change.head)) + 1;
  const versions = [...steps.map(({ before }) => before.version), now.version].slice(0, count + 1);
  // The index has the size of the file that was added, which tells it from any that was saved before the commit.
  const entry = projectGit(record, ['ls-files', '--stage', '--debug', '--', path]).toString();
  const size = entry.includes(` ${id} `) ? Number(/^ {2}size: (\d+)/m.exec(entry)?.[1]) : Number.NaN;
  return (
    versions.slice(-MOST_TRIED).findLast((version) => version && read(version)?.length === size) ??
    versions.at(-1)
  );
}
