// Runs the project's git hooks on a copy of the commit, because a hook such as lint-staged resets the whole working
// tree when it fails. The copy has a git folder of its own that shares all but HEAD and the index with the project,
// as a linked worktree's does. So git ignores `core.worktree` there, even in a hook that clears git's variables.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Environment, userStatePath } from '../../lib/environment.js';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { literalPattern } from '../../lib/relative-paths.js';
import { quotedLines } from '../../lib/text.js';
import { exists, listFolder, lstatOf, readNote, writeNote } from '../../workspace/files.js';
import { linkedCheckoutAt } from '../../workspace/git/pointers.js';
import { physicalPath, within } from '../../workspace/paths.js';
import { underAny } from '../histories.js';
import type { ChangeRecord } from '../store/location.js';
import { splitNames } from '../store/names.js';
import { checkStore } from '../store/setup.js';
import type { ProjectGit } from './project-git.js';
import { commitFolder, withCommitLock } from './publish.js';

const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'] as const;
const DEPENDENCIES = /(?:^|\/)(?:node_modules|\.venv|venv|vendor)\/?$/;
const MAX_OUTPUT = 20_000;
const FOLDER_PREFIX = 'session-guard-commit-';

export class HookCopy {
  readonly index: string;
  private readonly gitDir: string;
  private readonly top: string;
  private hooksPath: string;

  /** Undefined if the project has no hook that a commit runs. */
  static of(git: ProjectGit): HookCopy | undefined {
    const folder = physicalPath(
      path.resolve(git.repository.top, git.text(['rev-parse', '--git-path', 'hooks'])),
    );
    // Since git 2.54, the config can define hooks too.
    const configured = git.settings.flatMap(([name, value]) => (/^hook\..+\.event$/.test(name) ? value : []));
    const present = HOOKS.filter((name) => configured.includes(name) || exists(path.join(folder, name)));
    return present.length > 0 ? new HookCopy(git, folder, present) : undefined;
  }

  private constructor(
    private readonly git: ProjectGit,
    private readonly folder: string,
    private readonly present: string[],
  ) {
    this.gitDir = path.join(git.scratch, 'copy.git');
    this.index = path.join(this.gitDir, 'index');
    this.top = copyFolder(git);
    this.hooksPath = folder;
  }

  /** Makes the copy hold `tree`, runs the hooks that come before a commit, and returns the message as they leave it. */
  check(tree: string, message: string): string {
    this.attach();
    this.inCopy(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    this.inCopy(['clean', '-ffdxq']);
    // The copy borrows these from the checkout. They are ignored, so that no hook can add them to the commit.
    const borrowed = [...this.linkDependencies(), ...this.copyHooks()];
    const patterns = borrowed.map((name) => `${literalPattern(name)}\n`);
    fs.writeFileSync(path.join(this.gitDir, 'borrowed'), patterns.join(''));

    const file = path.join(this.gitDir, 'COMMIT_EDITMSG');
    this.run('pre-commit');
    fs.writeFileSync(file, message);
    this.run('prepare-commit-msg', file, 'message');
    this.run('commit-msg', file);
    const isBorrowed = underAny(borrowed);
    const added = [...this.git.differences(this.index, tree)].filter(
      ([name, { before }]) => !before && isBorrowed(name),
    );
    if (added.length > 0)
      this.git.updateIndex(this.index, new Map(added.map(([name]) => [name, undefined])), tree.length);
    return fs.readFileSync(file, 'utf8');
  }

  /** As in git, this hook's failure changes nothing. */
  afterCommit(): void {
    ignoringErrors(() => this.run('post-commit'));
  }

  private attach(): void {
    const { commonDir } = this.git.repository;
    for (const name of ['index.lock', 'HEAD.lock']) fs.rmSync(path.join(this.gitDir, name), { force: true });
    // Git needs this folder in a repository with a reftable, and ignores it in any other.
    fs.mkdirSync(path.join(this.gitDir, 'reftable'), { recursive: true });
    fs.writeFileSync(path.join(this.gitDir, 'commondir'), `${commonDir}\n`);
    // Git recognises its folder by this file. The real value is set below, in whichever way git stores refs.
    fs.writeFileSync(path.join(this.gitDir, 'HEAD'), 'ref: refs/heads/session-guard-unborn\n');
    fs.rmSync(path.join(this.top, '.git'), { recursive: true, force: true });
    fs.writeFileSync(path.join(this.top, '.git'), `gitdir: ${this.gitDir}\n`);
    if (physicalPath(this.git.text(['rev-parse', '--show-toplevel'], { cwd: this.top })) !== this.top)
      throw new GuardError(
        'unsupported',
        "Git's settings tie this repository to one folder, so its hooks cannot run on a copy. Nothing was committed.",
      );
    const branch = ignoringErrors(() => this.git.text(['symbolic-ref', 'HEAD']));
    this.inCopy(
      branch ? ['symbolic-ref', 'HEAD', branch] : ['update-ref', '--no-deref', 'HEAD', this.git.head() ?? ''],
    );
  }

  private inCopy(args: string[]): void {
    this.git.run(args, { cwd: this.top, variables: { GIT_DIR: this.gitDir, GIT_WORK_TREE: this.top } });
  }

  private linkDependencies(): string[] {
    const untracked = splitNames(this.git.run(['ls-files', '-z', '--others', '--directory']));
    const names = untracked.filter((name) => DEPENDENCIES.test(name)).map((name) => name.replace(/\/$/, ''));
    return names.filter((name) => {
      const link = path.join(this.top, name);
      if (lstatOf(link) || !exists(path.dirname(link)) || physicalPath(link) !== link) return false;
      fs.symlinkSync(path.join(this.git.repository.top, name), link, 'junction');
      return true;
    });
  }

  /** Hooks that are kept in the working tree often find the project from their own place, so they run from the copy. */
  private copyHooks(): string[] {
    const { top, commonDir } = this.git.repository;
    const name = within(commonDir, this.folder) === undefined ? within(top, this.folder) : undefined;
    if (!name || physicalPath(path.join(this.top, name)) !== path.join(this.top, name)) return [];
    // Husky's folder only forwards to the scripts beside it.
    const whole = name.replace(/\/_$/, '');
    const options = { recursive: true, force: false, dereference: true };
    fs.cpSync(path.join(top, whole), path.join(this.top, whole), options);
    this.hooksPath = path.join(this.top, name);
    return [whole];
  }

  private run(hook: (typeof HOOKS)[number], ...args: string[]): void {
    if (!this.present.includes(hook)) return;
    const excludes = path.join(this.gitDir, 'borrowed');
    const settings = ['-c', `core.hooksPath=${this.hooksPath}`, '-c', `core.excludesFile=${excludes}`];
    this.git.run([...settings, 'hook', 'run', '--ignore-missing', hook, '--', ...args], {
      cwd: this.top,
      index: this.index,
      variables: { GIT_EDITOR: ':', LC_ALL: this.git.record.env.LC_ALL },
      failure: (output) => hookFailure(hook, output.trimEnd().slice(-MAX_OUTPUT)),
    });
  }
}

function hookFailure(hook: string, output: string): GuardError {
  const said = output ? ` It said:\n${quotedLines(output)}` : '';
  const message = `The ${hook} hook failed, so nothing was committed. It ran on a copy, and the checkout is as it was.${said}`;
  return new GuardError('declined', message, { facts: { hook, output } });
}

/**
 * The copy is kept between commits, but not under `.git`, which many tools skip. Tools also search upward for packages
 * and settings, where another user could put some, so the temporary folder is only the last resort.
 */
function copyFolder(git: ProjectGit): string {
  const { scratch, record } = git;
  let folder = existingCopy(scratch);
  // A sandbox may not let this command write where the last one could.
  if (!folder || !makePrivate(folder)) {
    fs.rmSync(path.join(scratch, 'copy.git'), { recursive: true, force: true });
    folder = ignoringErrors(() => folderInUserState(git)) ?? newFolder(record.env.TMPDIR || os.tmpdir());
    writeNote(path.join(scratch, 'copy.json'), { folder });
  }
  return folder;
}

function makePrivate(folder: string): boolean {
  return ignoringErrors(() => fs.chmodSync(folder, 0o700) ?? true) ?? false;
}

function newFolder(parent: string): string {
  return physicalPath(fs.mkdtempSync(path.join(parent, FOLDER_PREFIX)));
}

/** Nothing else clears that place, so the copies of repositories that are gone are deleted here. */
function folderInUserState({ record, repository }: ProjectGit): string | undefined {
  const parent = copiesRoot(record.env);
  if (!parent || within(repository.top, physicalPath(parent)) !== undefined) return undefined;
  fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
  removeOrphans(parent);
  return newFolder(parent);
}

function copiesRoot(env: Environment): string | undefined {
  return userStatePath(env, 'commits');
}

/** Deletes the copies whose git folder is gone. */
function removeOrphans(parent: string): void {
  for (const { name } of listFolder(parent))
    ignoringErrors(() => {
      const gitDir = linkedCheckoutAt(path.join(parent, name))?.gitDir;
      if (gitDir && !exists(gitDir)) fs.rmSync(path.join(parent, name), { recursive: true });
    });
}

/** Once the system has cleared its temporary files, another user may have made a folder of the same name. */
function existingCopy(scratch: string): string | undefined {
  const { folder = '' } = readNote<{ folder?: string }>(path.join(scratch, 'copy.json')) ?? {};
  const stats = path.basename(folder).startsWith(FOLDER_PREFIX) ? lstatOf(folder) : undefined;
  return stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid) ? folder : undefined;
}

/** Deletes every checkout's copy. It waits for a running commit, whose hooks would take the files for deleted. */
export function removeHookCopies(record: ChangeRecord): void {
  if (!record.repository || !ignoringErrors(() => checkStore(record))) return;
  const checkouts = path.dirname(record.local);
  for (const { name } of listFolder(checkouts)) {
    const scratch = commitFolder(path.join(checkouts, name));
    if (!exists(scratch)) continue;
    withCommitLock(scratch, () => {
      for (const folder of [existingCopy(scratch) ?? [], path.join(scratch, 'copy.git')].flat())
        fs.rmSync(folder, { recursive: true, force: true });
    });
  }
  const parent = copiesRoot(record.env);
  if (parent) removeOrphans(parent);
}
