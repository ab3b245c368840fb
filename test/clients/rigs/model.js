import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A scripted model on the loopback interface, closed when the test ends.
 *
 * `scripts` maps a name to steps. A conversation plays the script named by the last `SCRIPT:<name>` that its
 * user said, one step a request, which is how subagents get scripts of their own. A step is the final text,
 * a tool call in the rig's terms, `{ httpError: { status, body } }`, or a function (awaited) that gives one of them.
 * `wire` is a client's API: `{ route, userText(body), offersTools(body), reply(step, id, url) }`.
 */
export async function startModel(wire, scripts) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    if (request.method !== 'POST' || !wire.route.test(request.url)) return response.writeHead(404).end('{}');
    const body = await json(request);
    const named = [...JSON.stringify(wire.userText(body)).matchAll(/SCRIPT:(\w+)/g)].at(-1)?.[1];
    // A request without tools asks for a title or a summary.
    const script = wire.offersTools(body) ? named : undefined;
    const planned = scripts[script]?.[requests.filter((earlier) => earlier.script === script).length];
    const id = `call_${requests.push({ script, body })}`;
    const step = typeof planned === 'function' ? await planned() : (planned ?? 'done');
    if (step.httpError) return sendError(response, step.httpError);
    send(response, wire.reply(step, id, request.url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** All the text in one request of a script, by default its last. Request n + 1 holds the result of step n. */
    saw: (script, index = -1) =>
      stringsIn(requests.filter((request) => request.script === script).at(index)?.body).join('\n'),
  };
}

function sendError(response, { status, body }) {
  const headers = { 'content-type': 'application/json', 'x-should-retry': 'false' };
  response.writeHead(status, headers).end(JSON.stringify(body));
}

/** An array goes as server-sent events, anything else as one document. */
function send(response, reply) {
  if (!Array.isArray(reply)) {
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  }
  const events = reply.map(
    (event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
}

function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return Object.values(value ?? {}).flatMap(stringsIn);
}
