import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { closeout, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { intercepting, systemError, unhindered } from './intercept.js';

/** A sparse file takes no room until it is copied. */
function largerThanTheDisk(file) {
  const { blocks, bsize } = fs.statfsSync(file);
  fs.truncateSync(file, 2 * blocks * bsize);
  return unhindered;
}

const overQuota = () => (call, proceed) => {
  if (call.name === 'writeSync' && call.file.endsWith('.tar')) throw systemError('EDQUOT', call);
  return proceed();
};

describe.each([
  ['is larger than the disk', largerThanTheDisk],
  ['meets a quota while it is copied', overQuota],
])('a session that %s', (_how, arrange) => {
  test('is closed out only by a person, who is told that there is no backup', async () => {
    const box = scratch();
    const { id, path } = (await start(box.guard(), 'work')).session;
    const onCall = arrange(box.write(`${path}/artifacts/data.bin`, 'data'));
    const end = (options) => intercepting(box.root, onCall, () => closeout(box.guard(options)));
    await expect(end()).rejects.toMatchObject({
      code: 'io',
      hints: expect.arrayContaining([expect.stringContaining('A person can')]),
    });
    expect(box.activeIds()).toEqual([id]);

    const told = [];
    const actor = { kind: 'person', via: 'terminal' };
    const { backup, log } = await end({ actor, onNotice: ({ message }) => told.push(message) });
    expect([backup, box.activeIds(), fs.readdirSync(box.path('.swarm/backups'))]).toEqual([
      undefined,
      [],
      ['.gitignore'],
    ]);
    expect(told.at(-1)).toContain('with no backup');
    for (const file of [log, `${path}/session-summary.md`])
      expect(box.read(file)).toContain('- Backup: none');
  });
});
