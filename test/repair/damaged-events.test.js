import fs from 'node:fs';
import { expect, test } from 'vitest';
import { doctor } from '../../src/repair/doctor.js';
import { scratch } from '../support/scratch.js';

const EVENT = `${JSON.stringify({ at: '2026-01-02T03:04:05.000Z', type: 'left', agent: 'a'.repeat(500) })}\n`;

async function withEvents(text) {
  const box = scratch();
  const id = await box.start();
  fs.writeFileSync(box.path(`sessions/${id}/events.jsonl`), text);
  return { id, findings: await doctor(box.guard()) };
}

test('doctor names each damaged line of events.jsonl', async () => {
  const { id, findings } = await withEvents(`${EVENT}{"at":"2026\n\n${EVENT}{"at":"never","type":"left"}\n`);
  const message = `${id}/events.jsonl has 2 damaged lines: line 2, 5.`;
  expect(findings).toMatchObject([{ code: 'damaged-events', severity: 'untidy', message, sessions: [id] }]);
});

test('the number is right in a file that is read in blocks', async () => {
  const { findings } = await withEvents(`${EVENT.repeat(20_000)}torn`);
  expect(findings).toMatchObject([{ message: expect.stringMatching(/line 20001\.$/) }]);
});

test('a byte order mark, CRLF and blank lines are no damage', async () => {
  expect((await withEvents(`\ufeff${EVENT}\n${EVENT}`.replaceAll('\n', '\r\n'))).findings).toEqual([]);
});
