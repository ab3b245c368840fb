import { messageOf } from '../lib/errors.js';
import { asString, type JsonObject, normaliseKey } from '../lib/json.js';
import { isNewerFormat, parseStored } from '../lib/stored-json.js';
import { oneLine } from '../lib/text.js';
import { parseMoment } from '../lib/time.js';
import type { GitPlace } from '../workspace/git/place.js';
import { readId } from '../workspace/session-id.js';

export const METADATA_FORMAT = 1;

/** The guard never writes `unknown`, which is met in sessions kept by hand. */
export type SessionStatus = 'active' | 'completed' | 'closed' | 'paused' | 'unknown';

export interface Defect {
  kind: 'missing' | 'broken' | 'unreadable' | 'newer';
  detail: string;
  /** The metadata may say `active`. While this is true, no other session may be started. */
  mayBeActive: boolean;
  /** Where git holds metadata that is missing here, which is then no fault. `list` and `doctor` look it up. */
  heldIn?: GitPlace;
}

export interface Session {
  /** The folder's name, whatever the metadata says. */
  id: string;
  /** The folder, as an absolute path. */
  path: string;
  archived: boolean;
  status: SessionStatus;
  topic: string;
  createdAt?: string;
  endedAt?: string;
  /** `metadata.json` as it is on disk, with every key. */
  metadata: JsonObject;
  defect?: Defect;
}

export type SessionFolder = Pick<Session, 'id' | 'path' | 'archived'>;

const STATUS_WORDS = new Map<string, SessionStatus>([
  ['active', 'active'],
  ['completed', 'completed'],
  ['complete', 'completed'],
  ['done', 'completed'],
  ['finished', 'completed'],
  ['closed', 'closed'],
  ['archived', 'closed'],
  ['paused', 'paused'],
]);

function statusOf(word: unknown): SessionStatus {
  if (typeof word !== 'string') return 'unknown';
  return STATUS_WORDS.get(word.normalize('NFKC').trim().toLowerCase().replace(/\.$/, '')) ?? 'unknown';
}

/** Looks a key up by its usual spelling, then by any other. */
function field(metadata: JsonObject, ...keys: string[]): unknown {
  for (const key of keys) if (metadata[key] != null) return metadata[key];
  const spellings = Object.keys(metadata).filter((key) => metadata[key] != null);
  const folded = spellings.map(normaliseKey);
  const found = keys.map((key) => spellings[folded.indexOf(normaliseKey(key))]).find(Boolean);
  return found === undefined ? undefined : metadata[found];
}

function momentOf(metadata: JsonObject, keys: string[], timeKey: string): string | undefined {
  const whole = parseMoment(field(metadata, ...keys));
  if (whole) return whole;
  const [date, time] = [asString(field(metadata, 'date')), field(metadata, timeKey)];
  return parseMoment(time) ?? (date && typeof time === 'string' ? parseMoment(`${date} ${time}`) : undefined);
}

export function parseSession(folder: SessionFolder, text: string): Session {
  let metadata: JsonObject;
  try {
    metadata = parseStored(text);
  } catch (error) {
    const statuses = [...text.matchAll(/"status"\s*:\s*"(\w+)"/gi)].map(([, word]) => statusOf(word));
    const mayBeActive = statuses.includes('active') || statuses.every((status) => status === 'unknown');
    // The parser's message quotes the file.
    return defectiveSession(folder, { kind: 'broken', detail: oneLine(messageOf(error), 200), mayBeActive });
  }
  const said = statusOf(field(metadata, 'status'));
  const format = field(metadata, 'format');
  if (isNewerFormat(format, METADATA_FORMAT)) {
    const mayBeActive = said === 'active' || said === 'unknown';
    return { ...defectiveSession(folder, { kind: 'newer', detail: String(format), mayBeActive }), metadata };
  }
  const status = folder.archived && said === 'active' ? 'closed' : said;
  const endKeys = status === 'closed' ? ['closed_at', 'completed_at'] : ['completed_at', 'closed_at'];
  // Spreading `folder` here would slow a listing of thousands of sessions.
  return {
    id: folder.id,
    path: folder.path,
    archived: folder.archived,
    status,
    topic: asString(field(metadata, 'topic', 'description', 'purpose', 'goal')) ?? readId(folder.id).topic,
    createdAt:
      momentOf(metadata, ['created_at', 'created', 'started_at'], 'start_time') ??
      readId(folder.id).createdAt ??
      parseMoment(field(metadata, 'date')),
    endedAt: status === 'active' ? undefined : momentOf(metadata, [...endKeys, 'paused_at'], 'end_time'),
    metadata,
  };
}

export function defectiveSession(folder: SessionFolder, defect: Defect): Session {
  return {
    ...folder,
    ...readId(folder.id),
    status: 'unknown',
    metadata: {},
    defect: { ...defect, mayBeActive: defect.mayBeActive && !folder.archived },
  };
}

export function isFinished({ status, archived }: Session): boolean {
  return archived || status === 'completed' || status === 'closed';
}

/** Whether it says `active`, or cannot be read and may. */
export function saysActive({ status, defect }: Session): boolean {
  return status === 'active' || Boolean(defect?.mayBeActive);
}

/** Why the session's status is `unknown`, in words that follow the name of its metadata file. */
export function whyUnknown({ status, defect, metadata }: Session): string | undefined {
  if (status !== 'unknown') return undefined;
  if (defect?.kind === 'missing') return 'is missing';
  if (defect?.kind === 'newer') return `cannot be read: it has the newer format ${defect.detail}`;
  if (defect) return `cannot be read: ${defect.detail}`;
  const said = field(metadata, 'status');
  return said === undefined
    ? 'has no status'
    : `has the status ${JSON.stringify(said)}, which is not a known one`;
}

/** Whether its metadata must not be rewritten: its bytes cannot be kept, or a newer version owns them. */
export function mustNotBeRewritten({ defect }: Session): boolean {
  return defect?.kind === 'newer' || defect?.kind === 'unreadable';
}

/** Missing or broken metadata is written afresh, with what the folder's name can tell. */
export function salvagedMetadata({ id, topic, createdAt, defect }: Session): JsonObject {
  if (!defect) return {};
  return { session_id: id, topic, ...(createdAt && { created_at: createdAt }), format: METADATA_FORMAT };
}

/** The agent whose own command started the session, if one did. */
export function ownerOf(session: Session): string | undefined {
  return asString(session.metadata.started_by_agent);
}

export function wasClosedAsIdle(session: Session): boolean {
  return session.status === 'closed' && session.metadata.end_reason === 'idle';
}

/** When it was paused, if it has not been resumed since. A closeout keeps this. */
export function pausedAt({ status, metadata }: Session): string | undefined {
  return status === 'active' ? undefined : parseMoment(metadata.paused_at);
}

/**
 * Names one period from a start, resume or pause to the next, so that consent to end a session does not outlive a
 * closeout and resume.
 */
export function activePeriodOf(session: Session): string {
  const paused = session.status === 'paused' ? ' paused' : '';
  return `${session.id}@${asString(session.metadata.resumed_at) ?? ''}${paused}`;
}

export function isSameActivePeriod(a: Session | undefined, b: Session | undefined): boolean {
  return (a && activePeriodOf(a)) === (b && activePeriodOf(b));
}

export interface SessionJson extends JsonObject {
  session_id: string;
  topic: string;
  status: SessionStatus;
  created_at: string | null;
  path: string;
  defect?: Defect;
}

/** The metadata with its main keys in their usual spelling: the shape that `--json` prints. */
export function sessionJson(session: Session): SessionJson {
  return {
    ...session.metadata,
    session_id: session.id,
    topic: session.topic,
    status: session.status,
    created_at: session.createdAt ?? null,
    ...(session.archived && { archived: session.metadata.archived ?? true }),
    ...(session.defect && { defect: session.defect }),
    path: session.path,
  };
}
