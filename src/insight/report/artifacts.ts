import path from 'node:path';
import { shortName } from '../../agents/identity.js';
import type { Masker } from '../../changes/masking.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import type { Session } from '../../sessions/session.js';
import { eachSoundEvent, orWarn, readDocument } from '../../sessions/tolerant-reads.js';
import { type TreeEntry, walk } from '../../workspace/files.js';
import { ARTIFACTS_FOLDER, SESSIONS_DIR } from '../../workspace/layout.js';
import type { Store } from '../../workspace/store.js';
import type { Allowance } from './allowance.js';
import { maskedExcerpt } from './allowance.js';

const MOST_ARTIFACTS = 1000;
const MOST_CHARACTERS = 20_000;
const MOST_BYTES = 1024 * 1024;

export interface PageArtifact {
  /** Its path under `artifacts/`. */
  name: string;
  modifiedMs: number;
  bytes: number;
  /** The last write that the event log has of it. */
  written?: { by: string; atMs: number };
  text?: string;
  /** Why there is no text, if texts were asked for. */
  withheld?: 'link' | 'binary' | 'large' | 'unreadable' | 'no-room';
}

export interface Contents {
  allowance: Allowance;
  /** Blanks any text that was given to `history forget`. */
  mask: Masker;
}

/** With `contents`, each has the start of its text. */
export function artifactsOf(
  store: Store,
  session: Session,
  contents: Contents | undefined,
): { artifacts: PageArtifact[]; artifactCount: number } {
  const entries = orWarn(store, session, () => [...walk(path.join(session.path, ARTIFACTS_FOLDER))]) ?? [];
  const files = entries.filter(({ stats }) => !stats.isDirectory());
  const listed = files.slice(0, MOST_ARTIFACTS);
  const writes = lastWrites(store, session, listed);
  const artifacts = listed.map((file) => ({
    name: file.name,
    modifiedMs: Math.floor(file.stats.mtimeMs),
    bytes: file.stats.size,
    written: writes.get(file.name),
    ...(contents && textOf(store, session, file, contents)),
  }));
  return { artifacts, artifactCount: files.length };
}

/** From the whole log, since a file of the period may have been written before it. */
function lastWrites(
  store: Store,
  session: Session,
  files: TreeEntry[],
): Map<string, PageArtifact['written']> {
  const writes = new Map<string, PageArtifact['written']>(files.map(({ name }) => [name, undefined]));
  const folder = `${SESSIONS_DIR}/${session.id}/${ARTIFACTS_FOLDER}/`;
  for (const event of files.length > 0 ? eachSoundEvent(store, session) : []) {
    for (const file of pathsWritten(event)) {
      const name = file.slice(folder.length);
      if (!event.agent || !file.startsWith(folder) || !writes.has(name)) continue;
      const write = { by: shortName(event.agent), atMs: Date.parse(event.at) };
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
  if (stats.size > MOST_BYTES) return { withheld: 'large' };
  if (allowance.isSpent) return { withheld: 'no-room' };
  const text = readDocument(store, session, path.join(ARTIFACTS_FOLDER, name));
  if (text === undefined) return { withheld: 'unreadable' };
  if (text.includes('\0')) return { withheld: 'binary' };
  return { text: allowance.spend(maskedExcerpt(text, MOST_CHARACTERS, mask)) };
}
