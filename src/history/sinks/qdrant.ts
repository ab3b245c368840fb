import type { Environment } from '../../lib/environment.js';
import { errnoOf, messageOf } from '../../lib/errors.js';
import { asString, isObject, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import { DEFAULT_COLLECTION, type QdrantSinkConfig } from '../../workspace/config/sinks.js';
import { type Deliver, TransientError, withRetries } from './delivery.js';
import type { SinkRecord } from './record.js';
import { uuidV5 } from './record.js';

const TIMEOUT_MS = 30_000;
const VECTOR = 'text';
/** With these two, a request stays well under the server's limit of 32 MB whatever the text is. */
const POINT_CHARACTERS = 8000;
const POINTS_A_REQUEST = 128;
/** Qdrant's rate limits are per minute, so a longer wait means an outage, which the next flush can sit out. */
const LONGEST_WAIT_MS = 65_000;

interface Answer {
  /** From the `Retry-After` header; 0 without one. */
  retryAfterMs: number;
  status: number;
  body: JsonObject;
}

/** Upserts points whose BM25 vectors the server computes, and creates the collection if it is missing. */
export function qdrantSink(sink: QdrantSinkConfig, env: Environment): Deliver {
  const collection = `${sink.url.replace(/\/+$/, '')}/collections/${sink.collection ?? DEFAULT_COLLECTION}`;
  /** False if the server takes only smaller requests. */
  const upsert = async (points: JsonObject[]): Promise<boolean> => {
    const headers = headersFor(sink, env);
    const send = (): Promise<Answer> => put(`${collection}/points?wait=true`, headers, { points });
    let answer = await send();
    if (answer.status === 404) {
      const created = await put(collection, headers, { sparse_vectors: { [VECTOR]: { modifier: 'idf' } } });
      // 409: another machine has just created it.
      if (created.status !== 409) requireSuccess(created);
      answer = await send();
    }
    if (points.length > 1 && isTooLarge(answer)) return false;
    requireSuccess(answer);
    const { result } = answer.body;
    if (!isObject(result) || result.status !== 'completed')
      throw new TransientError('Qdrant did not confirm the write');
    return true;
  };
  let size = POINTS_A_REQUEST;
  return async (batch) => {
    const points = batch.flatMap(pointsOf);
    while (points.length > 0) {
      const request = points.slice(0, size);
      if (await withRetries(() => upsert(request))) points.splice(0, request.length);
      else size = Math.ceil(request.length / 2);
    }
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
  return partsOf(text).map((part, index, parts) => ({
    id: index === 0 ? id : uuidV5(id, String(index)),
    vector: { [VECTOR]: { text: part, model: 'qdrant/bm25' } },
    payload: { ...fields, text: part, part: index + 1, parts: parts.length },
  }));
}

/** Cuts after a space where there is one, so that words stay findable, and never inside a surrogate pair. */
function partsOf(text: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    let part = text.slice(start, start + POINT_CHARACTERS);
    if (start + part.length < text.length) {
      const gap = Math.max(part.lastIndexOf(' '), part.lastIndexOf('\n'));
      part = gap > POINT_CHARACTERS / 2 ? part.slice(0, gap + 1) : part.replace(/[\ud800-\udbff]$/, '');
    }
    parts.push(part);
    start += part.length;
  }
  return parts;
}

function headersFor({ apiKeyEnv }: QdrantSinkConfig, env: Environment): Record<string, string> {
  const headers = { 'content-type': 'application/json' };
  if (!apiKeyEnv) return headers;
  const key = env[apiKeyEnv]?.trim() ?? '';
  // Checked here, since the error that `fetch` gives for a bad header quotes its value.
  if (!/^[ -~]+$/.test(key)) throw new Error(`${apiKeyEnv} is not set to an API key`);
  return { ...headers, 'api-key': key };
}

async function put(url: string, headers: Record<string, string>, body: JsonObject): Promise<Answer> {
  try {
    const response = await fetch(url, {
      method: 'PUT',
      headers,
      body: JSON.stringify(body),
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

function requireSuccess(answer: Answer): void {
  const { status, retryAfterMs } = answer;
  if (status >= 200 && status < 300) return;
  const message = [`Qdrant answered ${status}`, reasonOf(answer)].filter(Boolean).join(': ');
  const isTransient = (status >= 500 || status === 408 || status === 429) && retryAfterMs <= LONGEST_WAIT_MS;
  throw isTransient ? new TransientError(message, retryAfterMs) : new Error(message);
}
