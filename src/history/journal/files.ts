import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { asString } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import type { SessionFolder } from '../../sessions/session.js';
import { allSessionFolders } from '../../sessions/store.js';
import { readLines } from '../../workspace/files/lines.js';
import { listFolder, withOpenFile } from '../../workspace/files.js';
import { HISTORY_FOLDER, UNFILED_FOLDER } from '../../workspace/layout.js';
import { fileKey } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { decodeLine, type Header, JOURNAL_FORMAT } from './format.js';
import type { ConversationInfo, JournalFile } from './types.js';

export const JOURNAL_EXTENSION = '.jsonl';

/** Where a session keeps its journals or, with no session, where unfiled ones are kept. */
export function historyFolder(workspace: Workspace, session: SessionFolder | undefined): string {
  return session ? path.join(session.path, HISTORY_FOLDER) : path.join(workspace.sessions, UNFILED_FOLDER);
}

/** Every journal of the workspace, archived and unfiled ones too, oldest first. It reads only headers. */
export function listJournals(workspace: Workspace): JournalFile[] {
  return oldestFirst(allJournalOwners(workspace).flatMap((session) => journalsIn(workspace, session)));
}

/** The journals of one session, or the unfiled ones, oldest first. */
export function journalsIn(
  workspace: Workspace,
  session: SessionFolder | undefined,
  stem = '',
): JournalFile[] {
  const folder = historyFolder(workspace, session);
  const names = journalNames(folder).filter((name) => name.startsWith(stem));
  return oldestFirst(names.flatMap((name) => journalAt(path.join(folder, name), session) ?? []));
}

/** A folder, pipe or socket under a journal's name holds no turns, so skipping it loses none. `doctor` reports it. */
export function journalNames(folder: string): string[] {
  return listFolder(folder)
    .filter((entry) => entry.name.endsWith(JOURNAL_EXTENSION) && (entry.isFile() || entry.isSymbolicLink()))
    .map(({ name }) => name);
}

/** One conversation's journals, oldest first. A merge can add a number to a file's name, so the header decides. */
export function journalsOf(
  workspace: Workspace,
  conversation: string,
  places = allJournalOwners(workspace),
): JournalFile[] {
  const named = places.flatMap((session) => journalsIn(workspace, session, fileKey(conversation)));
  return oldestFirst(named.filter((file) => file.conversation === conversation));
}

export function allJournalOwners(workspace: Workspace): (SessionFolder | undefined)[] {
  return [...allSessionFolders(workspace), undefined];
}

function oldestFirst(files: JournalFile[]): JournalFile[] {
  // A file's id begins with its creation time, which breaks a tie.
  const age = ({ createdAt, fileId }: JournalFile): string => createdAt + fileId;
  return files.sort((a, b) => Number(age(a) > age(b)) - Number(age(a) < age(b)));
}

/** Undefined if the file is missing or empty. A journal with no header is identified by its file name. */
export function journalAt(file: string, session?: SessionFolder): JournalFile | undefined {
  return withOpenFile(file, (descriptor) => {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile())
      throw new GuardError('damaged', `${file} is named like a journal, but is not a file.`);
    if (stats.size === 0) return undefined;
    const header = headerOf(descriptor);
    refuseNewerFormat(file, header?.format, JOURNAL_FORMAT);
    const name = path.basename(file, JOURNAL_EXTENSION);
    return {
      conversation: header?.conversation ?? name,
      source: header?.source ?? 'unknown',
      agent: asString(header?.agent),
      parent: asString(header?.parent),
      continues: asString(header?.continues),
      cwd: asString(header?.cwd),
      fileId: header?.journal ?? `${name}@${stats.ino}`,
      createdAt: asString(header?.createdAt) ?? stats.mtime.toISOString(),
      path: file,
      session,
      size: stats.size,
      modifiedMs: stats.mtimeMs,
    };
  });
}

function headerOf(descriptor: number): Header | undefined {
  for (const { text = '' } of readLines(descriptor)) {
    const [first] = decodeLine(text).records;
    if (first) return 'journal' in first ? first : undefined;
  }
  return undefined;
}

/** The fields that describe the conversation, in the order in which they are stored and printed. */
export function infoOf({
  conversation,
  source,
  agent,
  parent,
  continues,
  cwd,
}: ConversationInfo): ConversationInfo {
  return { conversation, source, agent, parent, continues, cwd };
}
