import fs from 'node:fs';
import path from 'node:path';
import { objectOf } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { makeFolder, readNote, readText, replaceFile, statOf, syncFolder } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { JournalFile } from '../journal/types.js';

const CURSOR_FORMAT = 1;

/**
 * What one sink has been sent. The lists of delivered ids, one per conversation, decide that, so a moved, copied
 * or replaced journal is not sent twice. The offsets only avoid rereading journals from the start.
 */
export class Cursor {
  /** How far each journal has been delivered, by `journalKey`. */
  readonly offsets = new Map<string, number>();
  readonly #file: string;
  readonly #lists: string;

  /** Only the offsets in `journals` are loaded. */
  constructor(folder: string, journals: JournalFile[]) {
    this.#file = path.join(folder, 'cursor.json');
    this.#lists = path.join(folder, 'delivered');
    const note = readNote(this.#file);
    refuseNewerFormat(this.#file, note?.format, CURSOR_FORMAT);
    for (const journal of journals) {
      const key = journalKey(journal);
      const offset = objectOf(note?.offsets)[key];
      if (typeof offset === 'number' && offset <= journal.size) this.offsets.set(key, offset);
    }
  }

  delivered(conversation: string): Set<string> {
    return new Set(readText(path.join(this.#lists, fileKey(conversation)))?.split('\n'));
  }

  /** Call only once the sink has the records with these ids, which are given by conversation. */
  markDelivered(ids: Map<string, Set<string>>): void {
    if (ids.size === 0) return;
    makeFolder(this.#lists);
    for (const [conversation, added] of ids) {
      // Each append begins a new line, so that a torn write spoils no id but its own.
      const lines = `\n${[...added].join('\n')}\n`;
      fs.appendFileSync(path.join(this.#lists, fileKey(conversation)), lines, { flush: true });
    }
    syncFolder(this.#lists);
  }

  save(): void {
    replaceFile(
      this.#file,
      JSON.stringify({ format: CURSOR_FORMAT, offsets: Object.fromEntries(this.offsets) }),
    );
  }
}

/** A copied journal shares its original's id but may diverge, so offsets are keyed by inode too. */
export function journalKey(file: JournalFile): string {
  const stats = statOf(file.path);
  return `${file.fileId} ${stats?.ino} ${stats?.birthtimeMs}`;
}
