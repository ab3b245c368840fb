import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { toJsonLines } from '../../lib/json.js';
import type { NewEvent } from '../../sessions/event-types.js';
import { endsMidLine, recordEvents } from '../../sessions/events.js';
import type { Session } from '../../sessions/session.js';
import { exists, makePrivateFolder, statOf, syncFolder, uniqueToken } from '../../workspace/files.js';
import { numbered } from '../../workspace/layout.js';
import { fileKey } from '../../workspace/paths.js';
import { readForgotten } from '../forgotten/markers.js';
import { blankRecords } from '../forgotten/records.js';
import { historyFolder, infoOf, JOURNAL_EXTENSION, journalAt } from './files.js';
import { type Header, JOURNAL_FORMAT, type JournalRecord } from './format.js';
import type { ConversationInfo, HistoryStore } from './types.js';

export function headerFor(info: ConversationInfo, createdAt: string): Header {
  return { journal: uniqueToken(), format: JOURNAL_FORMAT, ...infoOf(info), createdAt };
}

/** The path of a conversation's journal in a session. The name is numbered if another conversation has it. */
export function journalPath(store: HistoryStore, session: Session | undefined, conversation: string): string {
  // Making the folder again would bring back a session that has just been archived.
  if (session && !exists(session.path)) {
    throw new GuardError('conflict', `${session.id} was moved while a conversation was being saved to it.`);
  }
  const folder = historyFolder(store.workspace, session);
  makePrivateFolder(folder);
  for (let attempt = 1; ; attempt++) {
    const file = path.join(folder, numbered(fileKey(conversation) + JOURNAL_EXTENSION, attempt));
    if ((journalAt(file)?.conversation ?? conversation) === conversation) return file;
  }
}

/** One journal, open for appending. Each write is one system call, so writers never interleave. */
export class JournalWriter {
  readonly path: string;
  readonly #descriptor: number;
  #unsaved = 0;
  #dirty = false;

  constructor(
    private readonly store: HistoryStore,
    private readonly info: ConversationInfo,
    readonly session: Session | undefined,
    at: string,
  ) {
    this.path = journalPath(store, session, info.conversation);
    this.#descriptor = fs.openSync(this.path, 'a+', 0o600);
    try {
      // If two writers both find the file empty, both write a header. Readers use the first.
      if (fs.fstatSync(this.#descriptor).size > 0) return;
      this.write([headerFor(info, at)]);
      syncFolder(path.dirname(this.path));
      this.#record({ type: 'history-created' });
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** False once the file has been replaced, moved or removed. */
  isCurrent(): boolean {
    return statOf(this.path)?.ino === fs.fstatSync(this.#descriptor).ino;
  }

  write(records: JournalRecord[]): void {
    const lines = toJsonLines(blankRecords(records, readForgotten(this.store.workspace).find));
    fs.writeFileSync(this.#descriptor, endsMidLine(this.#descriptor) ? `\n${lines}` : lines);
    this.#dirty = true;
    this.#unsaved += records.filter((record) => 'role' in record).length;
  }

  /** Syncs the file, and logs a `history-saved` event in the session. */
  sync(): void {
    if (this.#dirty) fs.fdatasyncSync(this.#descriptor);
    if (this.#unsaved > 0) this.#record({ type: 'history-saved', count: this.#unsaved });
    [this.#dirty, this.#unsaved] = [false, 0];
  }

  close(): void {
    fs.closeSync(this.#descriptor);
  }

  #record(event: NewEvent): void {
    if (!this.session || !exists(this.session.path)) return;
    recordEvents(this.store, this.session, { ...event, conversation: this.info.conversation });
  }
}
