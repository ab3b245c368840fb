import { expect, test } from 'vitest';
import { CATALOG, DAILY } from '../../../src/entry/catalog.js';
import { scratch } from '../../support/scratch.js';

const NAMES = CATALOG.map(({ name }) => name.split(' ')[0]);

test('--help opens with at most a dozen daily commands, and names every other', async () => {
  const { code, stdout } = await scratch().cli(['--help']);
  const [, daily, others] = stdout.split('\n\n');
  const listed = daily.match(/(?<=^ {2})\S+/gm);
  expect([code, listed]).toEqual([0, DAILY.filter((name) => NAMES.includes(name))]);
  expect(others).not.toMatch(/^ {2}\S+$/m);
  expect(listed.length).toBeLessThanOrEqual(12);
  expect([...listed, ...others.split(/[\s,]+/)]).toEqual(expect.arrayContaining(NAMES));
});

test('a command that is only named has its own help, and is suggested for a typo', async () => {
  const box = scratch();
  expect((await box.cli(['help', 'claim'])).stdout).toContain('--ttl <duration>');
  expect((await box.cli(['promot'])).stderr).toContain('Did you mean promote?');
});
