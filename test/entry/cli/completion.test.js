import { expect, test } from 'vitest';
import { WIRED_HOSTS } from '../../../src/hosts/registry.js';
import { scratch } from '../../support/scratch.js';

test('init --host completes exactly the hosts that have an installer', async () => {
  const { stdout } = await scratch().cli(['__complete', 'init', '--host', '']);
  expect(stdout.trim().split(/\s+/)).toEqual(WIRED_HOSTS.map(({ name }) => name));
});

test('an unknown shell is refused, and the known ones are named', async () => {
  const { code, stderr } = await scratch().cli(['completion', 'tcsh']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('bash, zsh, fish')]);
});
