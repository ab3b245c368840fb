import { discard, isStaged, isTracked, isUntracked, pathsOf, stage } from './checkout.js';
import { FILE_CHOICE_OPTIONS, isInteractive, type Run, type Subcommand, switchTo } from './run.js';
import type { Difference, Repository } from './types.js';

/** `git stash clear` is judged by this many of the newest, since each costs several runs of git. */
const MAX_STASHES = 10;

export const STASH: Subcommand = {
  options: `k|keep-index S|staged u|include-untracked a|all m|message= ${FILE_CHOICE_OPTIONS}`,
  read(run) {
    const { options, checkout, command } = run;
    const implied = command.args[0]?.startsWith('-') ?? true;
    // Without the word `push`, git takes pathspecs only after `--`.
    if (implied && (options.separator ?? options.operands.length) > 0) return;
    const [verb, ...operands] = implied ? ['push', ...options.operands] : options.operands;
    if (verb === 'push' || verb === 'save') push(run, verb === 'push' ? operands : []);
    if (verb === 'drop') drop(run, [positionOf(operands[0])], 'git stash drop');
    if (verb === 'clear') {
      const count = Math.min(checkout.repository.stashes().length + checkout.stashesAdded, MAX_STASHES);
      drop(run, [...Array(Math.max(count, 0)).keys()], 'git stash clear');
    }
    const base = verb === 'branch' && checkout.find(`stash@{${positionOf(operands[1])}}^`);
    if (base) switchTo(run, base, 'git stash branch');
    const own = checkout.unstash.length - 1 - positionOf(operands[0]);
    if (verb === 'pop' || verb === 'apply') checkout.unstash[own]?.();
    if (verb !== 'pop' && verb !== 'drop') return;
    checkout.stashesAdded--;
    if (own >= 0) checkout.unstash.splice(own, 1);
  },
};

function push(run: Run, pathspecs: string[]): void {
  const { options, checkout } = run;
  if (isInteractive(run) || !checkout.head || checkout.files.some(({ unmerged }) => unmerged)) return;
  const chosen = run.select(pathspecs);
  const untrackedToo = options.has('include-untracked', 'all');
  if (!untrackedToo && !chosen.allMatch(() => checkout.indexed())) return;
  const files = checkout.files.filter((file) => {
    if (!chosen.has(file.path)) return false;
    if (options.has('staged')) return isStaged(file);
    return isTracked(file) || file.head !== undefined || (untrackedToo && isUntracked(file));
  });
  const changed = files.filter((file) => isStaged(file) || file.work !== file.index);
  const versions = changed.map(({ work }) => work);
  const keepsIndex = options.has('keep-index');
  const flags = ['keep-index', 'staged'].filter(options.flag).map((name) => `--${name}`);
  const effect = run.report({
    ...discard(files, ({ head, index }) => (keepsIndex ? index : head)),
    kind: 'hide',
    action: 'git stash',
    limited: ['stash', 'push', ...flags, ...(untrackedToo ? ['--include-untracked'] : [])],
  });
  if (!keepsIndex) for (const file of files) stage(file, file.head);
  if (changed.length === 0) return;
  checkout.stashesAdded++;
  checkout.unstash.push(() => {
    effect.putBack = true;
    for (const [index, file] of changed.entries()) file.work = versions[index];
  });
}

/** NaN for a name that is not a place in the list. */
function positionOf(name = '0'): number {
  return Number(/^(?:(?:refs\/)?stash@\{(\d+)\}|(\d+))$/.exec(name)?.slice(1).find(Boolean));
}

function drop({ checkout, report }: Run, positions: number[], action: string): void {
  // A stash that this very line made was judged when it was made.
  const older = positions
    .map((position) => position - checkout.stashesAdded)
    .filter((position) => position >= 0);
  const stashed = older.flatMap((position) => contentsOf(checkout.repository, `stash@{${position}}`));
  report({ kind: 'drop', action, files: [...new Set(stashed.map(({ path }) => path))], stashed });
}

export function contentsOf(repository: Repository, name: string): Difference[] {
  const commit = repository.resolve(name);
  if (!commit) return [];
  const untracked = repository.resolve(`${commit}^3`);
  return [
    ...repository.differences(`${commit}^1`, commit),
    ...(untracked ? repository.differences(undefined, untracked) : []),
  ];
}

/** What `--autostash` puts aside while another command works. It comes back afterwards, unless it conflicts. */
export function autostash({ checkout, report }: Run, action: string): void {
  const files = checkout.files.filter(
    (file) => (isTracked(file) || isStaged(file)) && file.work !== file.head,
  );
  report({ kind: 'hide', action, files: pathsOf(files), putBack: true });
}
