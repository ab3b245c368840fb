import path from 'node:path';
import type { Masker } from '../../changes/masking.js';
import type { Writers } from '../../changes/review/types.js';
import type { Author } from '../../changes/rules/change.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import type { Session } from '../../sessions/session.js';
import { eachReadableEvent, orWarn, readDocument } from '../../sessions/tolerant-reads.js';
import { type TreeEntry, walk } from '../../workspace/files.js';
import { ARTIFACTS_FOLDER, SESSIONS_DIR } from '../../workspace/layout.js';
import type { Store } from '../../workspace/store.js';
import { type Allowance, maskedExcerpt } from './allowance.js';
import { type PageAuthor, pageAuthors } from './changed-files.js';

const MAX_ARTIFACTS = 1000;
const MAX_CHARACTERS = 20_000;
const MAX_BYTES = 1024 * 1024;
/** A write is recorded after it, and some file systems round a time up. */
const SLACK_MS = 2000;
const UNKNOWN: Author = { certainty: 'outside' };

export interface PageArtifact {
  /** Its path under `artifacts/`. */
  name: string;
  bytes: number;
  authors: PageAuthor[];
  /** When it was last written. */
  atMs: number;
  text?: string;
  /** Why there is no text, if texts were asked for. */
  withheld?: 'link' | 'binary' | 'large' | 'unreadable' | 'no-room';
}

type Write = Author & { at: string };

export interface Contents {
  allowance: Allowance;
  /** Blanks any text that was given to `history forget`. */
  mask: Masker;
}

/** With `contents`, each has the start of its text. */
export function artifactsOf(
  store: Store,
  session: Session,
  folder: string,
  contents: Contents | undefined,
  writers: Writers,
): { artifacts: PageArtifact[]; artifactCount: number } {
  const entries = orWarn(store, session, () => [...walk(path.join(session.path, ARTIFACTS_FOLDER))]) ?? [];
  const files = entries.filter(({ stats }) => !stats.isDirectory());
  const listed = files.slice(0, MAX_ARTIFACTS);
  const writes = lastWrites(store, session, listed);
  const artifacts = listed.map((file) => ({
    name: file.name,
    bytes: file.stats.size,
    ...authorship(file, writers.get(`${folder}/${ARTIFACTS_FOLDER}/${file.name}`), writes.get(file.name)),
    ...(contents && textOf(store, session, file, contents)),
  }));
  return { artifacts, artifactCount: files.length };
}

/** The writers of its lines, as `blame` gives them. Where the record of changes has none, the event log may know one. */
function authorship(
  { stats }: TreeEntry,
  writers: (Write | undefined)[] = [],
  logged?: Write,
): Pick<PageArtifact, 'authors' | 'atMs'> {
  const modifiedMs = Math.floor(stats.mtimeMs);
  const isSavedSince = !logged || modifiedMs > Date.parse(logged.at) + SLACK_MS;
  const fromLog = [...(logged ? [logged] : []), ...(isSavedSince ? [undefined] : [])];
  const isRecorded = writers.some(Boolean);
  const all = isRecorded ? writers : fromLog;
  const times = all.flatMap((write) => (write ? Date.parse(write.at) : isRecorded ? [] : modifiedMs));
  return { authors: pageAuthors(all.map((write) => write ?? UNKNOWN)), atMs: Math.max(...times) };
}

/** From the whole log, since a file of the period may have been written before it. */
function lastWrites(store: Store, session: Session, files: TreeEntry[]): Map<string, Write | undefined> {
  const writes = new Map<string, Write | undefined>(files.map(({ name }) => [name, undefined]));
  const folder = `${SESSIONS_DIR}/${session.id}/${ARTIFACTS_FOLDER}/`;
  for (const event of files.length > 0 ? eachReadableEvent(store, session) : []) {
    for (const file of pathsWritten(event)) {
      const name = file.slice(folder.length);
      if (!event.agent || !file.startsWith(folder) || !writes.has(name)) continue;
      const write: Write = { agent: event.agent, certainty: 'named', at: event.at };
      writes.set(name, event.type === 'removed' ? undefined : write);
    }
  }
  return writes;
}

function pathsWritten({ type, path: file, moves = [], agent }: SessionEvent): string[] {
  // When a hook merged a stray session, its agent wrote those files. A person or a script who merges did not.
  if (type === 'folded')
    return agent === 'person' || agent === 'script' ? [] : moves.map((move) => move.path);
  return file && (type === 'wrote' || type === 'redirected' || type === 'removed') ? [file] : [];
}

function textOf(
  store: Store,
  session: Session,
  { name, stats }: TreeEntry,
  { allowance, mask }: Contents,
): Pick<PageArtifact, 'text' | 'withheld'> {
  if (stats.isSymbolicLink()) return { withheld: 'link' };
  if (stats.size > MAX_BYTES) return { withheld: 'large' };
  if (allowance.isSpent) return { withheld: 'no-room' };
  const text = readDocument(store, session, path.join(ARTIFACTS_FOLDER, name));
  if (text === undefined) return { withheld: 'unreadable' };
  if (text.includes('\0')) return { withheld: 'binary' };
  return { text: allowance.spend(maskedExcerpt(text, MAX_CHARACTERS, mask)) };
}
