// `checkout`, and the two commands that share its work: `switch` for commits and `restore` for files.
import { isKnown } from '../unknown.js';
import { discard, isTracked, isUncommitted, pathsOf, stage, type TrackedFile } from './checkout.js';
import { resetHard } from './reset.js';
import {
  dropCommits,
  FILE_CHOICE_OPTIONS,
  isInteractive,
  possiblyChosen,
  type Run,
  type Subcommand,
  switchTo,
} from './run.js';
import type { Version } from './types.js';

const FOR_COMMITS = 'f|force d|detach t|track? orphan= guess recurse-submodules?';
const FOR_FILES = `2|ours 3|theirs overlay ${FILE_CHOICE_OPTIONS}`;
const FOR_BOTH = 'm|merge conflict=';

export const SWITCH: Subcommand = {
  options: `c|create= C|force-create= discard-changes ${FOR_COMMITS} ${FOR_BOTH}`,
  read: (run) => checkoutCommit(run, run.options.operands[0]),
};

/** Without `--`, the first operand is a commit if it names one, and else a path. */
export const CHECKOUT: Subcommand = {
  options: `b= B= ${FOR_COMMITS} ${FOR_FILES} ${FOR_BOTH}`,
  read(run) {
    const { options, checkout } = run;
    const { operands, separator } = options;
    const [first, ...rest] = operands;
    if (isInteractive(run)) return;
    const overlay = options.flag('overlay') ?? true;
    const fromIndex = (): void => restoreFiles(run, operands, { work: true, overlay });
    if (first === undefined || options.has('b', 'B', 'orphan', 'detach', 'track')) checkoutCommit(run, first);
    else if (separator === 0) fromIndex();
    else if (rest.length > 0) {
      const source = separator ? checkout.expect(first) : checkout.find(first);
      if (source) restoreFiles(run, rest, { source, work: true, index: true, overlay });
      else if (!separator) fromIndex();
    } else if (separator || first === '-' || checkout.find(first)) checkoutCommit(run, first);
    // A word that is not known may be either, and is not judged.
    else if (!isKnown(first)) return;
    else if (run.select([first]).allMatch(() => checkout.indexed())) fromIndex();
    else checkoutCommit(run, first);
  },
};

function checkoutCommit(run: Run, operand: string | undefined): void {
  const { options, checkout, command } = run;
  const isSwitch = command.subcommand === 'switch';
  const created = options.value('b', 'B', 'create', 'force-create', 'orphan');
  const revision = operand === '-' ? '@{-1}' : (operand ?? 'HEAD');
  const guesses = !created && options.flag('guess') !== false && isKnown(revision);
  const commit = options.has('orphan')
    ? checkout.unseenCommit()
    : (checkout.find(revision) ??
      (guesses ? checkout.repository.remoteBranch(revision) : undefined) ??
      checkout.expect(revision));
  if (!commit) return;
  if (created && options.has('B', 'force-create'))
    dropCommits(run, `git ${command.subcommand}`, [created], commit);
  // Another branch at the same commit changes no file, but takes the commits that are made next.
  const isBranch = !created && isKnown(revision) && checkout.repository.resolve(`refs/heads/${revision}`);
  if (isBranch && commit === checkout.head && revision !== checkout.repository.branch())
    run.report({ kind: 'switch', action: `git ${command.subcommand}`, files: [] });
  if (created) checkout.refs.set(created, commit);
  // `git switch` leaves the files alone unless it is given somewhere to go.
  const forced = options.has('force', 'discard-changes') && !(isSwitch && operand === undefined);
  if (forced) resetHard(run, commit, isSwitch ? 'git switch --discard-changes' : 'git checkout --force');
  if (!forced || commit === checkout.head) switchTo(run, commit, `git ${command.subcommand}`);
  else {
    checkout.moveHead(commit);
    const files = pathsOf(checkout.files.filter(isUncommitted));
    run.report({ kind: 'switch', action: `git ${command.subcommand}`, files });
  }
}

export const RESTORE: Subcommand = {
  options: `s|source= S|staged W|worktree ignore-unmerged ${FOR_FILES} ${FOR_BOTH}`,
  read(run) {
    const { options, checkout } = run;
    const index = options.has('staged');
    const revision = options.value('source') ?? (index ? 'HEAD' : undefined);
    const source = revision === undefined ? undefined : checkout.expect(revision);
    if (isInteractive(run) || options.operands.length === 0 || (revision !== undefined && !source)) return;
    const work = options.flag('worktree') ?? !index;
    restoreFiles(run, options.operands, { source, index, work, overlay: options.has('overlay') });
  },
};

interface RestoreOptions {
  /** A commit; by default the index. */
  source?: string;
  index?: boolean;
  work: boolean;
  /** Files that the source lacks are left, not deleted. */
  overlay: boolean;
}

function restoreFiles(run: Run, pathspecs: string[], { source, index, work, overlay }: RestoreOptions): void {
  const { options, checkout, command } = run;
  const fromIndex = (file: TrackedFile): Version => (file.unmerged ? 'one side' : file.index);
  const versionOf = source ? checkout.versionsIn(source) : fromIndex;
  const chosen = run.select(pathspecs);
  const known = checkout.files.filter(
    (file) => versionOf(file) !== undefined || (!overlay && isTracked(file)),
  );
  if (!chosen.allMatch(() => [...checkout.indexed(), ...pathsOf(known)])) return;

  let files = known.filter(({ path }) => chosen.has(path));
  if (!source && !options.has('ours', 'theirs', 'merge', 'conflict')) {
    if (files.some(({ unmerged }) => unmerged) && !options.has('force', 'ignore-unmerged')) return;
    files = files.filter(({ unmerged }) => !unmerged);
  }
  const side = options.last('ours', 'theirs');
  const limited = [
    'restore',
    ...(side ? [`--${side}`] : []),
    ...(source && /^[\da-f]+$/.test(source) ? [`--source=${source.slice(0, 12)}`] : []),
    ...(index ? ['--staged', '--worktree'] : []),
  ];
  const action = `git ${command.subcommand}`;
  if (work) {
    run.report({ ...discard(files, versionOf), action, limited });
    const possible = possiblyChosen(run, pathspecs);
    const atRisk = known.filter(
      (file) => possible(file.path) && isUncommitted(file) && file.work !== versionOf(file),
    );
    run.report({ kind: 'discard', action, files: pathsOf(atRisk), unnamed: true, limited });
  }
  if (index) for (const file of files) stage(file, versionOf(file));
}
