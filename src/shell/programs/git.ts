import path from 'node:path';
import { BOUNDS } from '../bounds.js';
import { record, removePath } from '../changes.js';
import { hasWildcard, matcher } from '../pattern.js';
import { printed, type Result, UNKNOWN_RESULT } from '../result.js';
import type { Shell } from '../shell.js';
import { isKnown } from '../unknown.js';
import { excluder, move } from './copy.js';
import { readLeadingOptions, readOptions } from './options.js';
import type { Call, Program } from './program.js';

/** `git rm` and `git mv` match the cues of `rm` and `mv`. */
export const GIT: Program = { names: ['git'], run: git, cues: [' git *clean ', ' git *stash *-*a'] };

const BRINGS_FILES = new Set([
  ...['checkout', 'switch', 'restore', 'reset', 'stash', 'bisect', 'sparse-checkout'],
  ...['merge', 'pull', 'rebase', 'cherry-pick', 'revert', 'am', 'apply', 'clone', 'submodule', 'worktree'],
]);
const EXCLUSION = /^:(?:[!^]|\(exclude\))/;

function git(call: Call): Result {
  const globals = readLeadingOptions(call.args, 'C c git-dir work-tree namespace');
  const [subcommand = '', ...args] = globals.operands;
  const shell = globals.values('C', 'work-tree').reduce((scope, folder) => scope.fork(folder), call.shell);
  if (call.found.has(subcommand)) return UNKNOWN_RESULT;
  if (subcommand === 'rev-parse' && args.join() === '--show-toplevel') return topLevel(shell);
  const onlyBranches = /^(checkout -[bB]|switch -[cC]) \S+$/.test([subcommand, ...args].join(' '));
  if (BRINGS_FILES.has(subcommand) && !onlyBranches) {
    shell.analysis.effects.gitBringsFiles = true;
    shell.disk.complete = false;
  }
  const options = readOptions(args, 'e exclude m message');
  if (options.has('n', 'dry-run', 'h', 'help')) return UNKNOWN_RESULT;
  if (subcommand === 'mv') move(args, shell);
  if (subcommand === 'rm' && !options.has('cached')) {
    for (const file of selectPaths(options.operands, [], shell)) removePath(shell, file);
  }
  if (subcommand === 'clean' && options.has('x', 'X')) {
    // With -X, an -e pattern adds to what is removed.
    removeIgnored(options.operands, options.has('x') ? options.values('e', 'exclude') : [], shell);
  }
  const [verb = 'push', ...pathspecs] = args[0]?.startsWith('-')
    ? ['push', ...options.operands]
    : options.operands;
  if (subcommand === 'stash' && options.has('a', 'all') && (verb === 'push' || verb === 'save')) {
    removeIgnored(verb === 'push' ? pathspecs : [], [], shell);
  }
  return UNKNOWN_RESULT;
}

function removeIgnored(pathspecs: string[], spared: string[], shell: Shell): void {
  const everything = pathspecs.every((pathspec) => EXCLUSION.test(pathspec)) ? ['.'] : [];
  for (const file of selectPaths([...everything, ...pathspecs], spared, shell)) {
    record(shell, { action: 'remove', path: file, ignoredToo: true });
  }
}

/** The paths that pathspecs name. Exclusions are applied to the entries directly in a named folder. */
function selectPaths(pathspecs: string[], spared: string[], shell: Shell): string[] {
  const exclusions = pathspecs
    .filter((spec) => EXCLUSION.test(spec))
    .map((spec) => spec.replace(EXCLUSION, ''));
  const excluded = excluder([...spared, ...exclusions]);
  return pathspecs
    .filter((pathspec) => !EXCLUSION.test(pathspec))
    .flatMap((pathspec) => {
      const spec = pathspec === ':/' ? '.' : pathspec;
      if (hasWildcard(spec) && !shell.kindOf(spec)) return pathsMatching(spec, shell);
      if (spared.length + exclusions.length === 0 || shell.kindOf(spec) !== 'directory') return [spec];
      return shell.disk.list(shell.resolve(spec)).map((name) => path.posix.join(spec, name));
    })
    .filter((file) => !excluded(file));
}

function pathsMatching(pathspec: string, shell: Shell): string[] {
  const matches = matcher(pathspec.replace(/^\.\//, ''));
  const found: string[] = [];
  shell.disk.walk(shell.cwd, BOUNDS.walk, ({ relative }) => {
    if (relative === '' || !matches(relative)) return undefined;
    found.push(relative);
    return 'prune';
  });
  return found;
}

function topLevel(shell: Shell): Result {
  for (let folder = shell.cwd; isKnown(folder); folder = path.dirname(folder)) {
    if (shell.disk.kindOf(path.join(folder, '.git'))) return printed(`${folder}\n`);
    if (folder === path.dirname(folder)) break;
  }
  return UNKNOWN_RESULT;
}
