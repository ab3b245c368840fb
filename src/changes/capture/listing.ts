// Asks git which files may differ from the snapshot. Its answers are only candidates, each of which is
// then read under the lock, so none of this needs the lock itself.
import fs from 'node:fs';
import path from 'node:path';
import {
  exists,
  ifPresent,
  readText,
  removeFile,
  rename,
  statOf,
  viaTemporary,
} from '../../workspace/files.js';
import { SESSIONS_DIR } from '../../workspace/layout.js';
import { ignorePatterns, isRecordable, literalPattern } from '../rules/scope.js';
import { projectGit, storeGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { encodeName, splitNames } from '../store/names.js';
import { Disk } from './disk.js';

/** Walking every session's folders would slow each command. Past this many, only the active one's are walked. */
const MOST_SESSIONS_WALKED = 100;

/** The options with which the shim repeats the listing. While the file is missing, it hands commands on. */
function optionsFile({ local }: ChangeRecord): string {
  return path.join(local, 'options');
}

export function ignoreOptions({ checkout }: ChangeRecord, session: string | undefined): string[] {
  const sessions = ifPresent(() => fs.opendirSync(path.join(checkout, SESSIONS_DIR)));
  let count = 0;
  while (count <= MOST_SESSIONS_WALKED && sessions?.readSync()) count++;
  sessions?.closeSync();
  const active = session?.replace(/[^\w.-]/g, '?') ?? '.none';
  return ignorePatterns(count > MOST_SESSIONS_WALKED ? active : '*').map((pattern) => `--exclude=${pattern}`);
}

export function allowShimListing(record: ChangeRecord, options: string[]): void {
  writeIfChanged(optionsFile(record), `${options.join(' ')}\n`);
}

export function forbidShimListing(record: ChangeRecord): void {
  removeFile(optionsFile(record));
}

function listStore(record: ChangeRecord, args: string[], timeout?: number): string[] {
  const { local, repository } = record;
  // A private store does not read the project's `info/exclude` by itself.
  const files = [
    repository && path.join(repository.commonDir, 'info', 'exclude'),
    path.join(local, 'nested'),
  ];
  const excludes = files.flatMap((file) => (file && fs.existsSync(file) ? `--exclude-from=${file}` : []));
  return splitNames(
    storeGit(record, ['ls-files', '-z', '--exclude-standard', ...excludes, ...args], { timeout }),
  );
}

/** Changed, deleted and new files. A repository inside the checkout is listed as its folder, with a slash. */
export function listDifferences(record: ChangeRecord, options: string[], timeout: number): string[] {
  return listStore(record, [...options, '--modified', '--others'], timeout);
}

/** Files whose times differ from the snapshot's although their bytes may not, as after a `chmod` or a `touch`. */
export function listTouched(record: ChangeRecord): string[] {
  return splitNames(storeGit(record, ['diff-files', '-z', '--name-only', '--no-ext-diff', '--no-renames']));
}

/** Of some files that the snapshot lacks, those that the record covers. */
export function coveredAmong(record: ChangeRecord, names: string[], options: string[]): string[] {
  if (!exists(path.join(record.store, 'project.config'))) copyProjectRules(record);
  const listed = new Set(listStore(record, [...options, '--others', '--', ...names]));
  const rest = names.filter((name) => !listed.has(name));
  if (rest.length > 0)
    for (const name of splitNames(projectGit(record, ['ls-files', '-z', '--', ...rest]))) listed.add(name);
  return names.filter((name) => listed.has(name));
}

/** Differs whenever the project may track or ignore other files, short of an edit to a `.gitignore`. */
export function rulesStamp({ repository }: ChangeRecord): string {
  if (!repository) return '';
  const { gitDir, commonDir } = repository;
  const files = [
    path.join(gitDir, 'index'),
    path.join(commonDir, 'info', 'exclude'),
    path.join(commonDir, 'config'),
  ];
  return files.map((file) => statOf(file)?.ctimeMs).join();
}

/** Files that an ignore rule matches: those that git tracks all the same, and the snapshot's others. */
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

/** Gives the store the project's own `core.excludesFile`, and nothing else of its settings. */
export function copyProjectRules(record: ChangeRecord): void {
  const settings = record.repository && readText(path.join(record.repository.commonDir, 'config'));
  const file = /excludesfile|include/i.test(settings ?? '')
    ? projectGit(record, ['config', '--path', '--default=', '--get', 'core.excludesFile']).toString().trim()
    : '';
  const text = file
    ? `[core]\n\texcludesFile = ${JSON.stringify(path.resolve(record.repository?.top ?? '', file))}\n`
    : '';
  writeIfChanged(path.join(record.store, 'project.config'), text);
}

/** Keeps these folders out of later listings. */
export function leaveOut({ local }: ChangeRecord, folders: string[]): void {
  const patterns = folders.map((folder) => `${literalPattern(folder)}/\n`);
  writeIfChanged(path.join(local, 'nested'), Buffer.concat(patterns.map(encodeName)));
}

function writeIfChanged(file: string, data: string | Buffer): void {
  if (ifPresent(() => fs.readFileSync(file))?.equals(Buffer.from(data))) return;
  viaTemporary(file, (temporary) => {
    fs.writeFileSync(temporary, data);
    rename(temporary, file);
  });
}
