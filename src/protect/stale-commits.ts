// A commit that is made from an old index, such as a private one, silently reverts whatever was committed since.
import { shortName } from '../agents/identity.js';
import { leaveMessage } from '../agents/messages.js';
import { projectGit } from '../changes/store/git.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { splitNames } from '../changes/store/names.js';
import { named } from '../lib/text.js';
import type { CallContext } from '../writes/call-context.js';
import { makerOf } from './commit-makers.js';
import { fileList } from './rules/wording.js';

/** Paths are given to git as arguments, of which a system allows only so many. */
const MOST_FILES = 200;

/** If the checked-out commit has done that, tells those whose work it reverted, and returns the notice for its maker. */
export function reportStaleCommit(
  { guard, agent }: CallContext,
  record: ChangeRecord,
  parent: string,
  commit: string,
): string | undefined {
  const names = (...args: string[]): string[] =>
    splitNames(
      projectGit(record, [
        'diff',
        '--name-only',
        '-z',
        '--relative',
        '--no-renames',
        '--ignore-submodules',
        ...args,
      ]),
    );
  const changed = names(parent, commit, '--').slice(0, MOST_FILES);
  if (changed.length === 0) return undefined;
  // Such a commit changes files that are still as its parent has them in the checkout.
  const edited = new Set(names(parent, '--', ...changed));
  const reverted = changed.filter((name) => !edited.has(name));
  if (reverted.length === 0) return undefined;
  const text = `session-guard: commit ${commit.slice(0, 12)} of ${named(shortName(agent.id))} changes ${fileList(reverted)}, though the checkout has no such change. It was probably made from an old index, and reverts committed work. The checkout still has that work: commit those files again with git.`;
  const earlier = projectGit(record, [
    'rev-list',
    `--max-count=${reverted.length}`,
    parent,
    '--',
    ...reverted,
  ]);
  const makers = new Set(
    earlier
      .toString()
      .split('\n')
      .filter(Boolean)
      .map((id) => makerOf(guard.workspace, id)?.agent),
  );
  for (const maker of makers) if (maker && maker !== agent.id) leaveMessage(guard.workspace, maker, text);
  return text;
}
