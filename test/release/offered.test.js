// Programs that follow the release's manual keep working. Anything may be added, and nothing documented taken away.
import { expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { PACKAGE, scratch } from '../support/scratch.js';
import { declaredCommands, declaredPackage } from './declared.js';
import { frozen, lost } from './frozen.js';
import { observedCommands, observedLibrary } from './observed.js';

test('every command takes the arguments and flags that it took', () => {
  expect(lost('commands', declaredCommands(PACKAGE))).toEqual([]);
});

test('every executable, entry point, hook script, setting and common flag is there', () => {
  expect(lost('package', declaredPackage(PACKAGE))).toEqual([]);
});

test('every error code has the exit code that it had', () => {
  for (const [code, exitCode] of Object.entries(frozen('exit-codes')))
    expect(new library.GuardError(code, '').exitCode, code).toBe(exitCode);
});

test('commands answer with the same exit codes and JSON keys', async () => {
  const box = scratch();
  expect(lost('command-answers', await observedCommands((args) => box.cli(args), box))).toEqual([]);
});

test('functions answer with the same keys and errors, and as promises only if they did', async () => {
  expect(lost('library-answers', await observedLibrary(library, scratch()))).toEqual([]);
});
