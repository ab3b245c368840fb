import http from 'node:http';
import { onTestFinished } from 'vitest';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const REQUEST_LIMIT = 32 * 1024 * 1024;

/**
 * A loopback stand-in for the part of Qdrant's REST API that the sink uses. It refuses what the published
 * API refuses. Push to `faults` to spoil the next upserts: a status to answer with, `drop` to store the
 * points and then cut the connection, or undefined to let one through. `strict` is as in Qdrant's strict mode: `batch` limits
 * the points in a request, and `rate` the points in a second.
 */
export async function qdrantStandIn({ apiKey, strict } = {}) {
  const limited = strict && strictMode(strict);
  const standIn = { collections: new Map(), requests: [], faults: [] };
  const server = http.createServer(async (request, response) => {
    const bytes = Buffer.concat(await request.toArray());
    const url = new URL(request.url, 'http://127.0.0.1');
    standIn.requests.push(`${request.method} ${request.url}`);
    const fault = url.pathname.endsWith('/points') ? standIn.faults.shift() : undefined;
    let answer;
    if (apiKey && request.headers['api-key'] !== apiKey) answer = failure(401, 'Invalid API key');
    else if (typeof fault === 'number') answer = failure(fault, 'Scripted failure');
    else if (bytes.length > REQUEST_LIMIT) answer = failure(400, 'Payload error: larger than allowed');
    else if (bytes.length > 0 && request.headers['content-type'] !== 'application/json') {
      answer = failure(400, 'Content type error');
    } else
      answer =
        limited?.(JSON.parse(bytes).points?.length ?? 0) ??
        route(standIn.collections, request.method, url, bytes.toString());
    if (fault === 'drop') return request.socket.destroy();
    response.writeHead(answer.code, {
      'content-type': 'application/json',
      location: '/elsewhere',
      ...answer.headers,
    });
    response.end(JSON.stringify({ ...answer.body, time: 0 }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  standIn.url = `http://127.0.0.1:${server.address().port}`;
  standIn.points = (name) => [...(standIn.collections.get(name)?.points.values() ?? [])];
  return standIn;
}

const success = (result) => ({ code: 200, body: { result, status: 'ok' } });
const failure = (code, error) => ({ code, body: { status: { error } } });

function strictMode({ batch = Infinity, rate = Infinity }) {
  let window = { began: 0, spent: 0 };
  return (points) => {
    if (points > batch)
      return failure(400, `Bad request: Limit exceeded ${points} > ${batch} for "upsert limit".`);
    if (points > rate)
      return failure(429, 'Write rate limit exceeded, request larger than rate limiter capacity');
    if (Date.now() - window.began >= 950) window = { began: Date.now(), spent: 0 };
    if (window.spent + points > rate)
      return { ...failure(429, 'Write rate limit exceeded'), headers: { 'retry-after': '1' } };
    window.spent += points;
    return undefined;
  };
}

function route(collections, method, url, text) {
  const [, cleaned] = /^\/collections\/([^/]+)\/points\/delete$/.exec(url.pathname) ?? [];
  if (method === 'POST' && collections.has(cleaned)) {
    for (const id of JSON.parse(text).points) collections.get(cleaned).points.delete(id);
    return success({ status: url.searchParams.get('wait') === 'true' ? 'completed' : 'acknowledged' });
  }
  const [, name, points] = /^\/collections\/([^/]+)(\/points)?$/.exec(url.pathname) ?? [];
  if (!name || method !== 'PUT') return failure(404, 'No such route');
  // JavaScript reads half a surrogate pair; the server's parser does not.
  let wellFormed = true;
  const body = JSON.parse(text, (_, value) => {
    if (typeof value === 'string' && !value.isWellFormed()) wellFormed = false;
    return value;
  });
  if (!wellFormed) return failure(400, 'Format error in JSON body: lone surrogate');
  if (points) return upsert(collections.get(name), body, url.searchParams.get('wait') === 'true');
  if (collections.has(name)) return failure(409, `Wrong input: Collection \`${name}\` already exists!`);
  collections.set(name, { sparse: body.sparse_vectors ?? {}, points: new Map() });
  return success(true);
}

function upsert(collection, { points }, wait) {
  if (!collection) return failure(404, "Not found: Collection doesn't exist!");
  if (!points?.length) return failure(400, 'Bad request: Empty update request');
  for (const { id, vector } of points) {
    if (!UUID.test(id) && !(Number.isInteger(id) && id >= 0))
      return failure(400, `${id} is not a valid point ID`);
    for (const [name, { text, model }] of Object.entries(vector)) {
      if (!collection.sparse[name])
        return failure(400, `Wrong input: Not existing vector name error: ${name}`);
      if (model !== 'qdrant/bm25' || typeof text !== 'string') return failure(500, 'No inference service');
    }
  }
  // Without `wait`, an acknowledged write may still be lost. Here it always is.
  if (wait) for (const point of points) collection.points.set(point.id, point);
  return success({ operation_id: 0, status: wait ? 'completed' : 'acknowledged' });
}
