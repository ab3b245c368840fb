// The fixture is what release 0640886 journalled from the `MIXED` transcripts.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { recordOf } from '../../src/history/sinks/record.js';
import { enableSink, flushSinks, history } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { MIXED, spokenIn } from '../support/spoken.js';
import { contentOf, jsonl } from '../support/transcripts.js';

const RELEASED = JSON.parse(fs.readFileSync(new URL('../fixtures/released-journals.json', import.meta.url)));

describe.each(Object.entries(MIXED))("the release's journal of %s", (source, sample) => {
  test.each(['no state', 'a cursor at the end'])('gains only what it lacked, with %s', async (state) => {
    const box = scratch();
    const file = box.write('c1.txt', contentOf(sample));
    if (state !== 'no state') {
      await history.sync(box.guard(), [file]);
      const folder = box.path('.session-guard/state/history/cursors');
      for (const name of fs.readdirSync(folder)) {
        const { edition, ...cursor } = JSON.parse(fs.readFileSync(`${folder}/${name}`));
        fs.writeFileSync(`${folder}/${name}`, JSON.stringify({ ...cursor, state: { id: 'c1' } }));
      }
    }
    const stored = jsonl(RELEASED[source]);
    const journal = box.write(`sessions/.unfiled/${source}-c1.jsonl`, stored);
    await history.sync(box.guard(), [file]);

    const messages = [...history.export(box.guard())];
    expect(spokenIn(messages)).toEqual(sample.story);
    expect(messages.map(({ id }) => id)).toEqual(
      expect.arrayContaining(RELEASED[source].slice(1).map(({ id }) => id)),
    );
    const after = fs.readFileSync(journal, 'utf8');
    expect(after.startsWith(stored)).toBe(true);
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    history.import(box.guard(), [file]);
    expect(fs.readFileSync(journal, 'utf8')).toBe(after);
  });
});

test('its speakers are corrected with the transcript gone', () => {
  const box = scratch();
  box.write('sessions/.unfiled/claude-c1.jsonl', jsonl(RELEASED.claude));
  const typed = spokenIn(history.export(box.guard())).filter((said) => said.startsWith('user'));
  expect(typed).toEqual(
    ['/model opus', 'count the otters', 'and the voles', 'use ninja', 'try make', 'try cmake'].map(
      (text) => `user ${text}`,
    ),
  );
});

test('a sink gets a corrected message under the id of the stored one', async () => {
  const box = scratch();
  box.write('sessions/.unfiled/claude-c1.jsonl', jsonl(RELEASED.claude.slice(0, 2)));
  box.write('.session-guard/config.json', {
    sinks: [{ name: 'copy', type: 'command', command: ['sh', '-c', 'cat >> out'] }],
  });
  enableSink(box.guard(), 'copy');
  await flushSinks(box.guard());
  const { id } = recordOf({ ...RELEASED.claude[1], conversation: 'claude-c1' });
  expect(JSON.parse(fs.readFileSync(box.path('out'), 'utf8'))).toMatchObject({ id, text: '/model opus' });
});
