import fs from 'node:fs';
import { expect, test } from 'vitest';
import { doctor, enableSink, flushSinks, history } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const sink = (file) => ({ name: 'copy', type: 'command', command: ['sh', '-c', `cat >> ${file}`] });
const problemsOf = async (box) =>
  (await doctor(box.guard())).map(({ code, message }) => `${code} ${message}`);

async function spoken() {
  const box = scratch();
  await box.start();
  box.write('.session-guard/config.json', { sinks: [sink('one.out')] });
  enableSink(box.guard(), 'copy');
  history.append(box.guard(), 'chat', [{ role: 'user', text: 'otters' }]);
  const [id] = history.list(box.guard())[0].sessions;
  return { box, folder: box.path(`sessions/${id}/history`) };
}

test("a folder with a journal's name is named by doctor, and stops neither search nor sinks", async () => {
  const { box, folder } = await spoken();
  fs.mkdirSync(`${folder}/junk.jsonl`);
  expect(await problemsOf(box)).toEqual([expect.stringMatching(/^not-a-journal .*history.junk\.jsonl/)]);
  expect([...history.search(box.guard(), 'otters')]).toHaveLength(1);
  expect(await flushSinks(box.guard())).toEqual([{ name: 'copy', sent: 1 }]);
});

test('doctor names a journal that cannot be read', async () => {
  const { box, folder } = await spoken();
  box.write(`${folder}/new.jsonl`, '{"journal":"j","format":99}\n');
  expect(await problemsOf(box)).toEqual([expect.stringMatching(/^unreadable-journal .*new\.jsonl/)]);
});

test('two sinks of one name are named by doctor, and only the enabled one runs', async () => {
  const { box } = await spoken();
  box.write('.session-guard/config.json', { sinks: [sink('two.out'), sink('one.out')] });
  expect(await problemsOf(box)).toEqual([expect.stringMatching(/^duplicate-sink .*"copy"/)]);
  expect(await flushSinks(box.guard())).toEqual([{ name: 'copy', sent: 1 }]);
  expect(['one.out', 'two.out'].map((name) => fs.existsSync(box.path(name)))).toEqual([true, false]);
});

test('show warns of damage once', async () => {
  const { box, folder } = await spoken();
  fs.appendFileSync(`${folder}/chat.jsonl`, '{"id":"torn\n');
  expect((await box.cli(['history', 'show'])).stderr.match(/is damaged/g)).toHaveLength(1);
});
