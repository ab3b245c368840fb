import { fingerprintAt } from '../../history/fingerprint.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { journalAt } from '../../history/journal/files.js';
import { readJournal } from '../../history/journal/reader.js';
import type { Damage, JournalFile } from '../../history/journal/types.js';
import { readText, withOpenFile } from '../../workspace/files.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Passage, passagesOfDocument, passagesOfMessage } from '../text/passages.js';
import type { Source } from './database.js';
import type { SourceFile } from './files.js';

const MAX_DOCUMENT_BYTES = 4 * 1024 * 1024;

/** What one reading of a file gave, and where it stopped. */
export interface Reading extends Pick<Source, 'stamp' | 'offset' | 'proof' | 'conversation' | 'agent'> {
  passages: Passage[];
  /** There is nothing more to read for the present. */
  finished: boolean;
}

/** Whether `file` is the journal that `source` was read from, with nothing changed but its end. */
export function wasOnlyAppendedTo(file: SourceFile, source: Source): boolean {
  return file.kind === 'message' && proofOf(file, source.offset) === source.proof;
}

function proofOf({ path, stats }: SourceFile, offset: number): string {
  return `${stats.ino} ${withOpenFile(path, (descriptor) => fingerprintAt(descriptor, offset))}`;
}

export interface ReadOptions {
  workspace: Workspace;
  onDamage(damage: Damage): void;
}

/** Reads a document whole, or about `bytes` of a journal from the offset `from`. */
export function readFile(file: SourceFile, from: number, bytes: number, options: ReadOptions): Reading {
  const { workspace, onDamage } = options;
  const journal = file.kind === 'message' ? journalAt(file.path, file.session) : undefined;
  if (!journal) return readDocument(workspace, file);
  const passages: Passage[] = [];
  let [offset, finished] = [from, true];
  for (const { message, next } of readJournal(journal, { from, settled: true, onDamage })) {
    for (const passage of passagesOfMessage(message)) passages.push(passage);
    // One stored message can be read as several, and only the last of them moves the offset past it.
    const moved = next > offset;
    offset = next;
    finished = !moved || offset - from < bytes;
    if (!finished) break;
  }
  const stamp = finished && !isStreaming(journal, offset) ? file.stamp : '';
  const { conversation, source, agent = source } = journal;
  return { passages, finished, stamp, offset, proof: proofOf(file, offset), conversation, agent };
}

/** A streamed message also ends when its writer dies, which changes nothing in the file. */
function isStreaming(journal: JournalFile, from: number): boolean {
  if (from >= journal.size) return false;
  for (const _ of readJournal(journal, { from })) return true;
  return false;
}

function readDocument(workspace: Workspace, { kind, path, stats, stamp }: SourceFile): Reading {
  const written = (kind !== 'message' && stats.size <= MAX_DOCUMENT_BYTES && readText(path)) || '';
  // People's notes are not cleaned by `history forget`, and must not bring the text back.
  const text = readForgotten(workspace).blank(written);
  const passages = text.includes('\0') ? [] : passagesOfDocument(text, stats.mtime.toISOString());
  return { passages, finished: true, stamp, offset: stats.size, proof: '', conversation: null, agent: null };
}
