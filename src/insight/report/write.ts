import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { REPORT_PREFIX } from '../../changes/rules/scope.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { GuardError } from '../../lib/errors.js';
import { GUARD_FOLDERS } from '../../lifecycle/summary/project-changes.js';
import { peekActive } from '../../sessions/active.js';
import { bytesAt, closing } from '../../workspace/descriptors.js';
import { makeFolder, replaceFile, statOf } from '../../workspace/files.js';
import { ARTIFACTS_FOLDER, REPORT_FILE } from '../../workspace/layout.js';
import { physicalPath, upward, within } from '../../workspace/paths.js';
import { readPeriod } from '../period.js';
import type { StatsOptions } from '../stats.js';
import { renderPage } from './html.js';
import { keepFromGit } from './keep-from-git.js';
import { isStream, writeStream } from './output-stream.js';
import { pageData } from './page-data.js';

export interface ReportOptions extends StatsOptions {
  /** A file, relative to the guard's `cwd`, or a stream such as `/dev/stdout`. By default `session-report.html`. */
  out?: string;
  /** Adds the conversations, with secrets masked, and makes the file private. */
  conversations?: boolean;
  /** Adds diffs, the prompt behind each, and each session's first prompt and last answer, in the same way. */
  changes?: boolean;
}

export interface Report {
  path: string;
  sessions: number;
  events: number;
}

/** Writes one HTML file that needs no network. It replaces an earlier report, and no other file. */
export function report(
  guard: Guard,
  { out = REPORT_FILE, since, conversations = false, changes = false }: ReportOptions = {},
): Report {
  if (/^-?$|[\\/]$/.test(out)) throw new GuardError('usage', '--out needs the name of a file.');
  const named = path.resolve(guard.cwd, out);
  const streaming = isStream(named);
  const file = streaming ? named : physicalPath(named);
  if (!streaming) {
    checkPlace(guard, file);
    checkReplaceable(file);
  }
  const isPrivate = conversations || changes;
  const { blank } = readForgotten(guard.workspace);
  const data = pageData(guard, readPeriod(guard, since), { conversations, changes }, blank);
  const page = renderPage(data, blank);
  if (streaming) writeStream(file, page);
  else {
    makeFolder(path.dirname(file));
    if (isPrivate) checkKeptFromGit(guard, file);
    replaceFile(file, page, isPrivate ? 0o600 : undefined);
  }
  const events = data.sessions.reduce((total, session) => total + session.events.length, 0);
  return { path: file, sessions: data.sessions.length, events };
}

/** Agents may run this, so it must not be a way to make a session folder or to plant the guard's own files. */
function checkPlace(guard: Guard, file: string): void {
  const isIn = (...folder: string[]): boolean =>
    within(physicalPath(path.join(...folder)), file) !== undefined;
  if (!GUARD_FOLDERS.some((folder) => isIn(guard.workspace.root, folder))) return;
  const { active } = peekActive(guard);
  if (active && isIn(active.path, ARTIFACTS_FOLDER)) return;
  throw new GuardError('usage', `${file} is inside a folder that the guard keeps.`, {
    hints: ["Give --out a path in the project, or under the active session's artifacts."],
  });
}

function checkKeptFromGit(guard: Guard, file: string): void {
  const reason = keepFromGit(guard, file);
  if (!reason) return;
  throw new GuardError('conflict', `git add would take the private report ${file}, since ${reason}.`, {
    hints: ['Nothing was written. Give --out another name, or a path outside the repository.'],
  });
}

function checkReplaceable(file: string): void {
  const above = [...upward(path.dirname(file))].find(statOf);
  if (above && !statOf(above)?.isDirectory())
    throw new GuardError('usage', `--out names a file under ${above}, which is not a folder.`);
  const stats = statOf(file);
  if (!stats || (stats.isFile() && (stats.size === 0 || beginsLikeReport(file)))) return;
  const what = stats.isDirectory() ? 'is a folder' : 'exists and is not an earlier report';
  throw new GuardError('conflict', `${file} ${what}, so it was left alone.`, {
    hints: ['Choose another name with --out.'],
  });
}

/** An editor or git may have added a byte order mark or CRLF since. */
function beginsLikeReport(file: string): boolean {
  const head = closing(fs.openSync(file, 'r'), (descriptor) =>
    bytesAt(descriptor, 0, 2 * REPORT_PREFIX.length),
  );
  return head.toString().trimStart().replaceAll('\r', '').startsWith(REPORT_PREFIX);
}
