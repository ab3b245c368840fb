import fs from 'node:fs';
import { expect, test } from 'vitest';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import { appendLines, claudeLine, textsOnDisk } from '../../support/transcripts.js';
import { blocks, chunk, wire } from './wire.js';

const MINUTE = 60_000;

/** An agent behind the proxy that also keeps a transcript, as Claude Code does. */
async function proxied() {
  const box = scratch();
  await box.start();
  const file = `${box.home}/projects/main.jsonl`;
  const transcribe = (role, text, offsetMs = 0) =>
    appendLines(file, claudeLine(role, text, { timestamp: new Date(Date.now() + offsetMs).toISOString() }));
  const synced = async () => {
    await history.sync(box.guard(), [file]);
    return textsOnDisk(box).sort();
  };
  const connection = await wire(box);
  await connection.open('main');
  return { box, transcribe, synced, ...connection };
}

async function beginTurn({ client, agent, transcribe }, text) {
  client.request('session/prompt', { sessionId: 'main', prompt: blocks(text) });
  const request = await agent.next();
  transcribe('user', text);
  return request;
}

test('a turn that the proxy records is not taken from the transcript too, in mid-turn or later', async () => {
  const run = await proxied();
  const { client, agent, transcribe, synced, close } = run;
  const { id } = await beginTurn(run, 'hello');
  expect(await synced()).toEqual(['hello']);
  agent.update('main', chunk('agent_message', 'Hi.'));
  transcribe('assistant', 'Hi.');
  agent.send({ id, result: { stopReason: 'end_turn' } });
  await client.answer();
  await close();
  expect(await synced()).toEqual(['Hi.', 'hello']);
});

test('turns of the same conversation that bypass the proxy are taken, while the editor stays open', async () => {
  const run = await proxied();
  const { client, agent, transcribe, synced, close } = run;
  transcribe('user', 'before', -MINUTE);
  const { id } = await beginTurn(run, 'hello');
  agent.send({ id, result: { stopReason: 'end_turn' } });
  await client.answer();
  transcribe('user', 'later', MINUTE);
  expect(await synced()).toEqual(['before', 'hello', 'later']);
  await close();
});

test('a proxy that was killed in mid-turn keeps no later turn out', async () => {
  const run = await proxied();
  const { box, transcribe, synced, close } = run;
  await beginTurn(run, 'hello');
  const { child, done } = box.spawn('true', []);
  await done;
  const folder = box.path('.session-guard/state/history/excluded');
  const note = `${folder}/${fs.readdirSync(folder)[0]}`;
  fs.writeFileSync(note, fs.readFileSync(note, 'utf8').replace(`:${process.pid}"`, `:${child.pid}"`));
  transcribe('user', 'later', MINUTE);
  expect(await synced()).toEqual(['hello', 'later']);
  await close();
});
