// Programs written against the release keep working. Anything may be added, and nothing taken away.
import { expect, test } from 'vitest';
import { COMMON_OPTIONS } from '../../src/entry/cli/command.js';
import { COMMANDS } from '../../src/entry/cli/commands/index.js';
import * as library from '../../src/index.js';
import { PACKAGE, scratch } from '../support/scratch.js';
import { declaredCommands, declaredExports, declaredPackage } from './declared.js';
import { frozen } from './frozen.js';
import { observedCommands, observedLibrary } from './observed.js';

/** The facts about the release that are not true today. */
function lost(name, today) {
  return Object.entries(frozen(name)).flatMap(([subject, facts]) =>
    today[subject]
      ? facts.filter((fact) => !today[subject].includes(fact)).map((fact) => `${subject}: ${fact}`)
      : subject,
  );
}

test('every function and type is exported, with its members, parameters and results', () => {
  expect(lost('exports', declaredExports(PACKAGE))).toEqual([]);
});

test('every command takes the arguments and flags that it took', () => {
  expect(lost('commands', declaredCommands(Object.values(COMMANDS).flat()))).toEqual([]);
});

test('every executable, entry point, hook script, setting and common flag is there', () => {
  expect(lost('package', declaredPackage(PACKAGE, COMMON_OPTIONS))).toEqual([]);
});

test('every error code has the exit code that it had', () => {
  for (const [code, exitCode] of Object.entries(frozen('exit-codes')))
    expect(new library.GuardError(code, '').exitCode, code).toBe(exitCode);
});

test('commands answer with the same exit codes and JSON keys', () => {
  expect(lost('command-answers', observedCommands(PACKAGE, scratch()))).toEqual([]);
});

test('functions answer with the same keys and errors, and as promises only if they did', async () => {
  expect(lost('library-answers', await observedLibrary(library, scratch()))).toEqual([]);
});
