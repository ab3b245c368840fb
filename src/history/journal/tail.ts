import path from 'node:path';
import { isMissing, statOf } from '../../workspace/files.js';
import type { Workspace } from '../../workspace/workspace.js';
import { historyFolder, journalAt, journalNames } from './files.js';
import { readJournal } from './reader.js';
import { SessionTimeline } from './session-timeline.js';
import type { JournalFile, Message } from './types.js';

/** Reads what is added to journals from now on. It follows a conversation into the next session too. */
export class Tail {
  /** By file id. */
  readonly #offsets = new Map<string, number>();
  /** By path: each file's inode and size at the last poll. */
  readonly #signatures = new Map<string, string>();
  /** Sessions that have been active while following; undefined stands for unfiled turns. */
  readonly #places = new Map<string, JournalFile['session']>();
  /** By conversation and id: the length of each message that is open, and -1 for each that is over. */
  readonly #emitted = new Map<string, number>();

  /** The present contents of `past` are skipped. */
  constructor(
    private readonly workspace: Workspace,
    past: JournalFile[],
    private readonly wants: (file: JournalFile) => boolean,
  ) {
    for (const { fileId, size } of past) this.#offsets.set(fileId, size);
  }

  /** Whether the message is new or has grown since it was last asked about. */
  isNewOrGrown({ conversation, id, state, text }: Message): boolean {
    const key = `${conversation}\n${id}`;
    const [before, now] = [this.#emitted.get(key), state === 'open' ? text.length : -1];
    if (before === -1 || before === now) return false;
    this.#emitted.set(key, now);
    return true;
  }

  /** A message that is still being streamed is given again, whole, each time that it grows. */
  *poll(): Generator<Message> {
    const { session } = new SessionTimeline(this.workspace).present;
    this.#places.set(historyFolder(this.workspace, session), session);
    for (const [folder, place] of this.#places) {
      for (const name of journalNames(folder)) {
        try {
          yield* this.#read(path.join(folder, name), place);
        } catch (error) {
          if (!isMissing(error)) throw error;
        }
      }
    }
  }

  *#read(name: string, place: JournalFile['session']): Generator<Message> {
    const stats = statOf(name);
    const signature = `${stats?.ino} ${stats?.size}`;
    if (this.#signatures.get(name) === signature) return;
    const file = journalAt(name, place);
    let settled = true;
    if (file && this.wants(file)) {
      for (const { message, next } of readJournal(file, { from: this.#offsets.get(file.fileId) })) {
        settled &&= message.state !== 'open';
        if (settled) this.#offsets.set(file.fileId, next);
        if (this.isNewOrGrown(message)) yield message;
      }
    }
    // An open message can end without the file changing: its writer may die.
    if (settled) this.#signatures.set(name, signature);
  }
}
