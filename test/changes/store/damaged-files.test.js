import fs from 'node:fs';
import { expect, test } from 'vitest';
import { changes, doctor } from '../../../src/index.js';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

async function recorded() {
  const box = scratch({ git: true, config: {} });
  const agent = claudeAgent(box);
  await agent.event('UserPromptSubmit', { prompt: 'Mend the menu' });
  await agent.write('menu.txt');
  const onlyFileIn = (name) => {
    const folder = box.path('.git/session-guard/.changes', name);
    return `${folder}/${fs.readdirSync(folder)[0]}`;
  };
  return { box, log: onlyFileIn('log'), prompt: onlyFileIn('prompts') };
}

test('a prompt whose text is not a string is unknown', async () => {
  const { box, prompt } = await recorded();
  box.write(prompt, { ...box.readJson(prompt), text: null });
  expect(changes(box.guard())).toMatchObject([{ prompt: null, files: [{ path: 'menu.txt' }] }]);
});

test('doctor names a log file whose lines cannot all be read, and accepts a BOM, CRLF and blank lines', async () => {
  const { box, log } = await recorded();
  const line = box.read(log).trim();
  box.write(log, `\ufeff${line}\r\n\r\n`);
  expect(changes(box.guard())).toHaveLength(1);
  expect(await doctor(box.guard())).toEqual([]);

  for (const damaged of [`${line},\n`, Buffer.from(`\ufeff${line}`, 'utf16le')]) {
    box.write(log, damaged);
    expect(await doctor(box.guard())).toMatchObject([
      { code: 'changes-damaged', severity: 'untidy', message: expect.stringMatching(/\.jsonl.* 1 line /) },
    ]);
  }
});
