import type { Environment } from '../../lib/environment.js';
import { errnoOf, messageOf } from '../../lib/errors.js';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import { splitText } from '../../lib/text.js';
import { DEFAULT_COLLECTION, type QdrantSinkConfig } from '../../workspace/config/sinks.js';
import { type Deliver, TransientError, withRetries } from './delivery.js';
import { type SinkRecord, uuidV5 } from './record.js';

const TIMEOUT_MS = 30_000;
const VECTOR = 'text';
/** With these two, a request stays well under the server's limit of 32 MB whatever the text is. */
const POINT_CHARACTERS = 8000;
const POINTS_PER_REQUEST = 128;
/** Qdrant's rate limits are per minute, so a longer wait means an outage, which the next flush can sit out. */
const LONGEST_WAIT_MS = 65_000;

interface Answer {
  /** From the `Retry-After` header; 0 without one. */
  retryAfterMs: number;
  status: number;
  body: JsonObject;
}

/**
 * Upserts points whose BM25 vectors the server computes, and creates the collection if it is missing.
 * The points of a forgotten record are deleted.
 */
export function qdrantSink(sink: QdrantSinkConfig, env: Environment): Deliver {
  const collection = `${sink.url.replace(/\/+$/, '')}/collections/${sink.collection ?? DEFAULT_COLLECTION}`;
  const send = (method: string, route: string, body: JsonObject): Promise<Answer> =>
    request(collection + route, { method, headers: headersFor(sink, env), body: JSON.stringify(body) });

  const upsert = async (points: unknown[]): Promise<Answer> => {
    const put = (): Promise<Answer> => send('PUT', '/points?wait=true', { points });
    const answer = await put();
    if (answer.status !== 404) return answer;
    const created = await send('PUT', '', { sparse_vectors: { [VECTOR]: { modifier: 'idf' } } });
    // 409: another machine has just created it.
    if (created.status !== 409) requireSuccess(created);
    return put();
  };
  const remove = async (points: unknown[]): Promise<Answer | undefined> => {
    const answer = await send('POST', '/points/delete?wait=true', { points });
    // A collection that has been dropped holds nothing to delete.
    return answer.status === 404 ? undefined : answer;
  };

  let size = POINTS_PER_REQUEST;
  const inRequests = async (points: unknown[], write: typeof remove): Promise<void> => {
    while (points.length > 0) {
      await withRetries(async () => {
        const some = points.slice(0, size);
        const answer = await write(some);
        if (answer && some.length > 1 && isTooLarge(answer)) {
          size = Math.ceil(some.length / 2);
          return;
        }
        if (answer) requireCompleted(answer);
        points.splice(0, some.length);
      });
    }
  };
  return async (batch) => {
    await inRequests(batch.filter(({ forgotten }) => !forgotten).flatMap(pointsOf), upsert);
    await inRequests(batch.filter(({ forgotten }) => forgotten).flatMap(possiblePointIds), remove);
  };
}

/** In strict mode, a request may pass the limit on a batch, or cost more than the rate limit ever allows at once. */
function isTooLarge(answer: Answer): boolean {
  const { status, retryAfterMs } = answer;
  if (status === 429) return retryAfterMs === 0 && /larger than|split/i.test(reasonOf(answer));
  return status === 413 || (status === 400 && /limit exceeded|larger than/i.test(reasonOf(answer)));
}

function reasonOf({ body }: Answer): string {
  return asString(objectOf(body.status).error) ?? '';
}

function pointsOf({ id, text, ...fields }: SinkRecord): JsonObject[] {
  // Cut between words, so that they stay findable.
  const parts = [...splitText(text, POINT_CHARACTERS, [' ', '\n'])];
  return parts.map((part, index) => ({
    id: pointId(id, index),
    vector: { [VECTOR]: { text: part, model: 'qdrant/bm25' } },
    payload: { ...fields, text: part, part: index + 1, parts: parts.length },
  }));
}

function pointId(recordId: string, part: number): string {
  return part === 0 ? recordId : uuidV5(recordId, String(part));
}

/** A blanked text no longer shows where it was cut, but every part except the last was at least half full. */
function possiblePointIds({ id, text }: SinkRecord): string[] {
  const length = Math.ceil(text.length / (POINT_CHARACTERS / 2));
  return Array.from({ length }, (_, part) => pointId(id, part));
}

function headersFor({ apiKeyEnv }: QdrantSinkConfig, env: Environment): Record<string, string> {
  const headers = { 'content-type': 'application/json' };
  if (!apiKeyEnv) return headers;
  const key = env[apiKeyEnv]?.trim() ?? '';
  // Checked here, since the error that `fetch` gives for a bad header quotes its value.
  if (!/^[ -~]+$/.test(key)) throw new Error(`${apiKeyEnv} is not set to an API key`);
  return { ...headers, 'api-key': key };
}

async function request(url: string, options: RequestInit): Promise<Answer> {
  try {
    const response = await fetch(url, {
      ...options,
      // The person approved one address. A redirect would take the text and the key to another.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
    return { status: response.status, retryAfterMs, body: parseObject(await response.text()) ?? {} };
  } catch (error) {
    const { name, cause = error } = error as Error;
    if (name === 'TimeoutError') throw new Error(`Qdrant did not answer within ${TIMEOUT_MS / 1000} s`);
    throw new TransientError(`Qdrant could not be reached (${errnoOf(cause) ?? messageOf(cause)})`);
  }
}

function requireCompleted(answer: Answer): void {
  requireSuccess(answer);
  if (objectOf(answer.body.result).status !== 'completed')
    throw new TransientError('Qdrant did not confirm the write');
}

function requireSuccess(answer: Answer): void {
  const { status, retryAfterMs } = answer;
  if (status >= 200 && status < 300) return;
  const message = [`Qdrant answered ${status}`, reasonOf(answer)].filter(Boolean).join(': ');
  const isTransient = (status >= 500 || status === 408 || status === 429) && retryAfterMs <= LONGEST_WAIT_MS;
  throw isTransient ? new TransientError(message, retryAfterMs) : new Error(message);
}
