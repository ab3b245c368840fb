import { expect, test } from 'vitest';
import { changesOf, memoryWorld } from './world.js';

test.each([
  ['ditto README.md notes.md', 'write notes.md'],
  ['ditto -V --arch arm64 README.md src', 'write src/README.md'],
  ['ditto sessions/session-1-old sessions/session-2-now', 'write sessions/session-2-now/metadata.json'],
  ['ditto sessions/session-1-old copy', 'mkdir copy, write copy/metadata.json'],
  ['ditto -c -k --keepParent src src.zip', 'write src.zip'],
  ['ditto -xk a.zip sessions/new', 'write sessions/new/unknown'],
  ['ditto -c src -', ''],
])('%s', (command, expected) => expect(changesOf(command)).toBe(expected));

test.each([
  ['/bin/zsh', 'echo x >! a; echo x >>! b', 'write a, append b'],
  ['/bin/zsh', 'sh -c "echo x >! a"', 'write !'],
  ['/bin/bash', 'echo x >! a', 'write !'],
  ['/bin/bash', 'zsh -c "echo x >!a"', 'write a'],
])('with SHELL=%s, %s', (SHELL, command, expected) => {
  expect(changesOf(command, { ...memoryWorld(), env: { SHELL } })).toBe(expected);
});
