// Asks git which files may differ from the snapshot, and which are ignored. Its answers are only candidates, each
// of which is then read under the lock, so none of this needs the lock itself.
import fs from 'node:fs';
import path from 'node:path';
import { literalPattern } from '../../lib/relative-paths.js';
import { exists, ifPresent, readBytes, removeFile, statOf } from '../../workspace/files.js';
import { SESSIONS_DIR } from '../../workspace/layout.js';
import { temporaryIn } from '../../workspace/paths.js';
import { ignorePatterns, isRecordable } from '../rules/scope.js';
import { writeAtomically } from '../store/files.js';
import { projectGit, storeGit } from '../store/git.js';
import { IndexFile, namedEntry } from '../store/index-file.js';
import type { ChangeRecord } from '../store/location.js';
import { encodeName, fitAsArguments, splitNames } from '../store/names.js';
import { Disk } from './disk.js';

/** Walking every session's folders would slow each command. Past this many, only the active one's are walked. */
const MAX_SESSIONS_WALKED = 100;
/** The project's settings that decide which names an ignore rule matches. */
const COPIED_SETTING = /^core\.(excludesfile|ignorecase|precomposeunicode)(?:\n(.*))?$/s;

export function ignoreOptions({ checkout }: ChangeRecord, session: string | undefined): string[] {
  const count = ifPresent(() => {
    const sessions = fs.opendirSync(path.join(checkout, SESSIONS_DIR));
    let seen = 0;
    while (seen <= MAX_SESSIONS_WALKED && sessions.readSync()) seen++;
    sessions.closeSync();
    return seen;
  });
  const active = session?.replace(/[^\w.-]/g, '?') ?? '.none';
  return excluding((count ?? 0) > MAX_SESSIONS_WALKED ? active : '*');
}

function excluding(sessions: string): string[] {
  return ignorePatterns(sessions).map((pattern) => `--exclude=${pattern}`);
}

/**
 * With many sessions, `options` exclude the artifacts of all but the active one. This lists those artifacts, unless the
 * stamp still equals `known`. Once they are in the snapshot, any listing shows changes to them.
 */
export function listOtherArtifacts(
  record: ChangeRecord,
  options: string[],
  known: string | undefined,
): { stamp?: string; names: string[] } {
  const all = excluding('*');
  if (all.join() === options.join()) return { names: [] };
  const stamp = `${statOf(path.join(record.checkout, SESSIONS_DIR))?.mtimeMs} ${new Date().toISOString().slice(0, 13)}`;
  const names = stamp === known ? [] : listStore(record, [...all, '--others', '--', SESSIONS_DIR]);
  return { stamp, names: names.filter(isRecordable) };
}

/** Ignore rules for the files that were found to be copies of secret files. */
export function secretCopiesFile({ local }: ChangeRecord): string {
  return path.join(local, 'secret-copies');
}

function listStore(
  record: ChangeRecord,
  args: string[],
  options?: { timeout?: number; index?: string },
): string[] {
  const { local, repository } = record;
  // A private store does not read the project's `info/exclude` by itself.
  const files = [
    repository && path.join(repository.commonDir, 'info', 'exclude'),
    path.join(local, 'nested'),
    secretCopiesFile(record),
  ];
  const excludes = files.flatMap((file) => (file && fs.existsSync(file) ? `--exclude-from=${file}` : []));
  return splitNames(
    storeGit(record, ['ls-files', '-z', '--exclude-standard', ...excludes, ...args], options),
  );
}

/** Changed, deleted and new files. A repository inside the checkout is listed as its folder, with a slash. */
export function listDifferences(record: ChangeRecord, options: string[], timeout: number): string[] {
  return listStore(record, [...options, '--modified', '--others'], { timeout });
}

/** Files whose times differ from the snapshot's although their bytes may not, as after a `chmod` or a `touch`. */
export function listTouched(record: ChangeRecord): string[] {
  return splitNames(storeGit(record, ['diff-files', '-z', '--name-only', '--no-ext-diff', '--no-renames']));
}

/**
 * Those of the files and folders that an ignore rule matches. Git is given an index of only these names, so the cost
 * does not grow with the checkout. `git check-ignore` cannot take rules that outrank the project's.
 */
export function ignoredAmong(
  record: ChangeRecord,
  { files = [], folders = [] }: { files?: string[]; folders?: string[] },
  options: string[],
): Set<string> {
  if (files.length + folders.length === 0) return new Set();
  if (!exists(path.join(record.store, 'project.config'))) copyProjectRules(record);
  const entries = new Map([
    ...files.map((name) => [name, namedEntry(name, false)] as const),
    ...folders.map((name) => [name, namedEntry(name, true)] as const),
  ]);
  const index = temporaryIn(record.local);
  try {
    fs.writeFileSync(index, IndexFile.EMPTY.with(entries));
    return new Set(listStore(record, [...options, '--cached', '--ignored'], { index }));
  } finally {
    removeFile(index);
  }
}

/** Those of the files that the project's repository tracks. */
export function trackedAmong(record: ChangeRecord, names: string[]): string[] {
  if (names.length === 0) return [];
  const paths = fitAsArguments(names) ? names : [];
  const tracked = new Set(splitNames(projectGit(record, ['ls-files', '-z', '--', ...paths])));
  return names.filter((name) => tracked.has(name));
}

/** Of some files that the snapshot lacks, those that the record covers. */
export function coveredAmong(record: ChangeRecord, names: string[], options: string[]): string[] {
  const disk = new Disk(record.checkout);
  const isNested = (name: string): boolean => {
    const folder = path.posix.dirname(name);
    return folder !== '.' && (disk.lstat(`${folder}/.git`) !== undefined || isNested(folder));
  };
  const files = names.filter((name) => !isNested(name));
  const ignored = ignoredAmong(record, { files }, options);
  return [...files.filter((name) => !ignored.has(name)), ...trackedAmong(record, [...ignored])];
}

/**
 * `rules` changes with `info/exclude` and git's config, which affect what is ignored (an edit to a `.gitignore` is
 * detected elsewhere). `tracked` changes with the index.
 */
export function projectStamps({ repository }: ChangeRecord): { rules: string; tracked: string } {
  if (!repository) return { rules: '', tracked: '' };
  const { gitDir, commonDir } = repository;
  const changeTime = (...names: string[]): string => String(statOf(path.join(...names))?.ctimeMs);
  return {
    rules: `${changeTime(commonDir, 'info', 'exclude')} ${changeTime(commonDir, 'config')}`,
    tracked: changeTime(gitDir, 'index'),
  };
}

/**
 * The files that an ignore rule matches: `tracked` by git despite that, or `dropped` from the snapshot because of it.
 */
export function listIgnored(
  record: ChangeRecord,
  options: string[],
): { tracked: string[]; dropped: string[] } {
  const args = [...options, '--cached', '--ignored'];
  const tracked = splitNames(projectGit(record, ['ls-files', '-z', '--exclude-standard', ...args]));
  const kept = new Set(tracked);
  const disk = new Disk(record.checkout);
  // Artifacts stay in the snapshot, though their session may no longer be walked. So does a file that is
  // gone, until its deletion has been recorded.
  const dropped = listStore(record, args).filter(
    (name) => !kept.has(name) && !name.startsWith(`${SESSIONS_DIR}/`) && disk.lstat(name),
  );
  return { tracked: tracked.filter(isRecordable), dropped };
}

/** Gives the store the project's own settings on ignore rules, and no others. It reads the user's by itself. */
export function copyProjectRules(record: ChangeRecord): void {
  // Each setting is its scope, and then its name and value.
  const fields = projectGit(record, ['config', '--list', '--show-scope', '-z']).toString().split('\0');
  const lines = fields.flatMap((field, at) => {
    const [, name, value = 'true'] = COPIED_SETTING.exec(field) ?? [];
    if (!name || !['local', 'worktree'].includes(fields[at - 1] ?? '')) return [];
    const isRelative = name === 'excludesfile' && value !== '' && !value.startsWith('~');
    return `\t${name} = ${JSON.stringify(isRelative ? path.resolve(record.repository?.top ?? '', value) : value)}\n`;
  });
  writeIfChanged(path.join(record.store, 'project.config'), `[core]\n${lines.join('')}`);
}

/** Keeps these folders out of later listings. */
export function excludeFromListings({ local }: ChangeRecord, folders: string[]): void {
  const patterns = folders.map((folder) => `${literalPattern(folder)}/\n`);
  writeIfChanged(path.join(local, 'nested'), Buffer.concat(patterns.map(encodeName)));
}

function writeIfChanged(file: string, data: string | Buffer): void {
  if (!readBytes(file)?.equals(Buffer.from(data))) writeAtomically(file, data);
}
