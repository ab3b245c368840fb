import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Frame } from '../../../src/entry/acp/frame.js';
import { Peer } from '../../../src/entry/acp/peer.js';

const frame = (text) => new Frame(Buffer.from(`${text}\n`));

function wired() {
  const [says, hears] = [new PassThrough(), new PassThrough()];
  return { says, hears, peer: new Peer(says, hears) };
}

function relay(from, to, warnings = []) {
  return from.peer.relayTo(
    to.peer,
    (call) => to.peer.send(call),
    (message) => warnings.push(message),
  );
}

async function settle() {
  for (let round = 0; round < 50; round++) await turn();
}

test('a sender is held back while the other side does not read, and nothing is lost', async () => {
  const [sender, reader] = [wired(), wired()];
  const line = `{"method":"x","params":"${'a'.repeat(100_000)}"}\n`;
  const done = relay(sender, reader);
  for (let count = 0; count < 40; count++) sender.says.write(line);
  await settle();
  expect(sender.says.writableLength).toBeGreaterThan(30 * line.length);

  sender.says.end();
  const heard = reader.hears.toArray();
  await done;
  reader.hears.end();
  expect(Buffer.concat(await heard).length).toBe(40 * line.length);
});

test('a request and an answer with one id, and the ids 5 and "5", are told apart', async () => {
  const [one, other] = [wired(), wired()];
  const answers = [];
  one.peer.send(frame('{"id":5,"method":"ask"}'), (answer) => answers.push(answer.body.result));
  one.says.end('{"id":5,"method":"own"}\n{"id":"5","result":"text"}\n{"id":5,"result":"number"}\n');
  await relay(one, other);
  await settle();
  expect(answers).toEqual(['number']);
  expect(String(other.hears.read())).toBe('{"id":5,"method":"own"}\n{"id":"5","result":"text"}\n');
});

test('a line of over 64 MB passes whole, and a frame sent meanwhile waits for its end', async () => {
  const [sender, reader, warnings] = [wired(), wired(), []];
  const heard = reader.hears.toArray();
  const done = relay(sender, reader, warnings);
  sender.says.write(Buffer.alloc(65 * 1024 * 1024, 'x'));
  await settle();
  reader.peer.send(frame('{"own":1}'));
  sender.says.end('end\n');
  await done;
  reader.hears.end();
  const bytes = Buffer.concat(await heard);
  expect(String(bytes.subarray(65 * 1024 * 1024 - 1))).toBe('xend\n{"own":1}\n');
  expect(warnings).toEqual([expect.stringContaining('over 64 MB')]);
});

test('an edit and a refusal keep the numbers, spacing and line ending of the rest', () => {
  const request = frame('{ "id": 9007199254740993, "params": {"path":"a", "n":1.0e400} }\r');
  expect(String(request.with(['params', 'path'], 'b').bytes)).toBe(
    '{ "id": 9007199254740993, "params": {"path":"b", "n":1.0e400} }\r\n',
  );
  expect(String(request.failure(1, 'no').bytes)).toContain('"id":9007199254740993,');
});
