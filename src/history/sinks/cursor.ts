import fs from 'node:fs';
import path from 'node:path';
import { isObject } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { makeFolder, readNote, readText, replaceFile, statOf, syncFolder } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { JournalFile } from '../journal/types.js';
import type { SinkRecord } from './record.js';

const CURSOR_FORMAT = 1;

/**
 * What one sink has been sent. The lists of delivered ids, one per conversation, decide that, so a moved, copied
 * or replaced journal is not sent twice. The offsets only avoid rereading journals from the start.
 */
export class Cursor {
  readonly #folder: string;
  readonly #offsets = new Map<string, number>();
  #moved = false;

  constructor(folder: string, journals: Journal[]) {
    this.#folder = folder;
    const note = readNote(this.#file);
    refuseNewerFormat(this.#file, note?.format, CURSOR_FORMAT);
    const saved = isObject(note?.offsets) ? note.offsets : {};
    for (const { key, size } of journals) {
      const offset = saved[key];
      if (typeof offset === 'number' && offset <= size) this.#offsets.set(key, offset);
    }
  }

  offsetIn({ key }: Journal): number {
    return this.#offsets.get(key) ?? 0;
  }

  delivered(conversation: string): Set<string> {
    return new Set(readText(this.#listOf(conversation))?.split('\n'));
  }

  /** Call it only once the sink has `records`, and so all that comes before the offsets in `reached`. */
  advance(records: Pick<SinkRecord, 'id' | 'conversation'>[], reached: Map<string, number>): void {
    const lists = new Map<string, string>();
    // Each list begins a new line, so that a torn write spoils no id but its own.
    for (const { id, conversation } of records)
      lists.set(conversation, `${lists.get(conversation) ?? '\n'}${id}\n`);
    for (const [conversation, ids] of lists) appendSynced(this.#listOf(conversation), ids);
    if (lists.size > 0) syncFolder(path.join(this.#folder, 'delivered'));
    for (const [key, offset] of reached) this.#offsets.set(key, offset);
    this.#moved ||= reached.size > 0;
  }

  save(): void {
    if (!this.#moved) return;
    replaceFile(
      this.#file,
      JSON.stringify({ format: CURSOR_FORMAT, offsets: Object.fromEntries(this.#offsets) }),
    );
  }

  get #file(): string {
    return path.join(this.#folder, 'cursor.json');
  }

  #listOf(conversation: string): string {
    return path.join(this.#folder, 'delivered', fileKey(conversation));
  }
}

export type Journal = JournalFile & { key: string };

/** A copied journal shares its original's id but may diverge, so offsets are keyed by inode too. */
export function keyed(file: JournalFile): Journal {
  const stats = statOf(file.path);
  return { ...file, key: `${file.fileId} ${stats?.ino} ${stats?.birthtimeMs}` };
}

function appendSynced(file: string, text: string): void {
  makeFolder(path.dirname(file));
  const descriptor = fs.openSync(file, 'a');
  try {
    fs.writeFileSync(descriptor, text);
    fs.fdatasyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
