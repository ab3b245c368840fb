import path from 'node:path';
import { STATE_DIR } from '../../workspace/layout.js';
import { BOUNDS } from '../bounds.js';
import { removePath, reportChange } from '../changes.js';
import { aliasOf, aliasWords, gitCommandOf, isKnownPlace } from '../git/command-line.js';
import { readOptions } from '../options.js';
import { hasWildcard, matcher } from '../pattern.js';
import { printed, type Result, UNKNOWN_RESULT } from '../result.js';
import type { Shell } from '../shell.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { excluder, move } from './copy.js';
import { type Call, gnuTool, type Program, program } from './program.js';

const BRINGS_FILES = new Set([
  ...['checkout', 'switch', 'restore', 'reset', 'stash', 'bisect', 'sparse-checkout'],
  ...['merge', 'pull', 'rebase', 'cherry-pick', 'revert', 'am', 'apply', 'clone', 'submodule', 'worktree'],
]);
const EXCLUSION = /^:(?:[!^]|\(exclude\))/;

export const GIT: Program[] = [
  program('git', git),

  // GitHub's CLI, for the one command of it that checks out a commit.
  gnuTool('gh', 'R repo b branch', (call) => {
    call.shell.disk.complete = false;
    const { operands, has } = call.options;
    if (operands.slice(0, 2).join(' ') !== 'pr checkout' || has('h', 'help')) return UNKNOWN_RESULT;
    if (operands.some((word) => call.found.has(word))) return UNKNOWN_RESULT;
    return call.run(['git', 'switch', UNKNOWN]);
  }),
];

function git(call: Call): Result {
  const { command, shell: here } = gitCommandOf(call);
  const { subcommand, args, place } = command;
  if (call.found.has(subcommand)) return UNKNOWN_RESULT;
  const alias = aliasOf(command, here);
  if (alias !== undefined) return runAlias(call, alias, args, here);
  const { effects } = here.analysis;
  effects.git ??= [];
  if (isKnownPlace(place) && effects.git.length < BOUNDS.gitCommands) effects.git.push(command);
  const shell = place.workTree ? here.fork(place.workTree) : here;
  const madeFrom = effects.changes.length;
  const result = changeFiles(subcommand, args, shell);
  const movesOver = subcommand === 'mv' && readOptions(args).has('f', 'force');
  if (!movesOver) for (const change of effects.changes.slice(madeFrom)) change.byGit = true;
  return result;
}

/** An alias that starts with `!` is a shell command, which git runs at the top of the checkout. */
function runAlias(call: Call, alias: string, args: string[], shell: Shell): Result {
  if (!alias.startsWith('!')) {
    const globals = call.args.slice(0, -args.length - 1);
    return call.run(['git', ...globals, ...aliasWords(alias), ...args]);
  }
  const top = topLevel(shell) ?? UNKNOWN;
  return call.script(`${alias.slice(1)} "$@"`, shell.fork(top).spawn(['git', ...args]));
}

/** The changes that the table for writes must see. Those to uncommitted work are read in `../git/`. */
function changeFiles(subcommand: string, args: string[], shell: Shell): Result {
  if (subcommand === 'rev-parse' && args.join() === '--show-toplevel') {
    const top = topLevel(shell);
    return top ? printed(`${top}\n`) : UNKNOWN_RESULT;
  }
  const onlyBranches = /^(checkout -[bB]|switch -[cC]) \S+$/.test([subcommand, ...args].join(' '));
  if (BRINGS_FILES.has(subcommand) && !onlyBranches) {
    shell.analysis.effects.gitBringsFiles = true;
    shell.disk.complete = false;
  }
  const options = readOptions(args, 'e exclude m message');
  if (options.has('n', 'dry-run', 'h', 'help')) return UNKNOWN_RESULT;
  if (subcommand === 'mv') move(args, shell);
  if (subcommand === 'worktree') removeWorktree(options.operands, shell);
  if (subcommand === 'rm' && !options.has('cached')) {
    for (const file of selectPaths(options.operands, shell)) removePath(shell, file);
  }
  // What an -e pattern spares, or with -X adds, only git can say: see `writes/guard-files.ts`.
  if (subcommand === 'clean' && options.has('x', 'X') && !options.has('e', 'exclude'))
    removeIgnored(options.operands, shell);
  const [verb = 'push', ...pathspecs] = args[0]?.startsWith('-')
    ? ['push', ...options.operands]
    : options.operands;
  if (subcommand === 'stash' && options.has('a', 'all') && (verb === 'push' || verb === 'save')) {
    removeIgnored(verb === 'push' ? pathspecs : [], shell);
  }
  return UNKNOWN_RESULT;
}

/**
 * In a bare repository a worktree keeps the sessions, and git removes its ignored files, backups included, even
 * without `--force`. Only that worktree has state; the others hold copies and may go.
 */
function removeWorktree([verb, name]: string[], shell: Shell): void {
  if ((verb !== 'remove' && verb !== 'move') || !name) return;
  // Git also takes the last part of a worktree's path, which most often names a sibling of this one.
  const top = topLevel(shell) ?? UNKNOWN;
  const worktree = shell.kindOf(name) ? name : path.join(path.dirname(top), name);
  if (shell.kindOf(`${worktree}/${STATE_DIR}`) === 'directory') removePath(shell, worktree);
}

function removeIgnored(pathspecs: string[], shell: Shell): void {
  const everything = pathspecs.every((pathspec) => EXCLUSION.test(pathspec)) ? ['.'] : [];
  for (const file of selectPaths([...everything, ...pathspecs], shell)) {
    reportChange(shell, { action: 'remove', path: file, ignoredToo: true });
  }
}

/** The paths that pathspecs name. Exclusions are applied to the entries directly in a named folder. */
function selectPaths(pathspecs: string[], shell: Shell): string[] {
  const exclusions = pathspecs
    .filter((spec) => EXCLUSION.test(spec))
    .map((spec) => spec.replace(EXCLUSION, ''));
  const excluded = excluder(exclusions);
  return pathspecs
    .filter((pathspec) => !EXCLUSION.test(pathspec))
    .flatMap((pathspec) => {
      const spec = pathspec === ':/' ? '.' : pathspec;
      if (hasWildcard(spec) && !shell.kindOf(spec)) return pathsMatching(spec, shell);
      if (exclusions.length === 0 || shell.kindOf(spec) !== 'directory') return [spec];
      return shell.disk.list(shell.resolve(spec)).map((name) => path.posix.join(spec, name));
    })
    .filter((file) => !excluded(file));
}

function pathsMatching(pathspec: string, shell: Shell): string[] {
  const matches = matcher(pathspec.replace(/^\.\//, ''));
  const found = shell.disk.topmost(shell.cwd, ({ relative }) => relative !== '' && matches(relative));
  return found.map(({ relative }) => relative);
}

function topLevel({ disk, cwd }: Shell): string | undefined {
  for (let folder = cwd; isKnown(folder); folder = path.dirname(folder)) {
    if (disk.kindOf(path.join(folder, '.git'))) return folder;
    if (folder === path.dirname(folder)) break;
  }
  return undefined;
}
