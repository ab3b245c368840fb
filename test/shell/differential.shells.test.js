import { test } from 'vitest';
import { expectAsPredicted } from './differential.js';

test('perl does what was predicted', () =>
  expectAsPredicted("perl -pi -e 's/^/x/' a.txt; perl -ne print b.txt"));

const REDIRECTIONS = ['>! a.txt', '>!a.txt', '>>! a.txt', '>| a.txt', '>>| a.txt', '&>! a.txt', '>&! a.txt'];

test.each([
  ...[...REDIRECTIONS, '>&| a.txt', '&>| a.txt', '&>>! a.txt', '>>& a.txt', '>>&! a.txt'].map(
    (redirection) => `echo new ${redirection}`,
  ),
  'ls missing 2>! errors.log',
  '{ echo one; echo two; } >! a.txt',
  'kept=$(echo new >! a.txt); eval "echo new >! b.txt"',
  'echo "<b>!" \'>>| x\' >! a.txt',
  "cat >! a.txt <<END\nit's <b>!\nEND\necho new >! b.txt",
  'echo new > !',
  "bash -c 'echo new >! a.txt'",
])('zsh does what was predicted: %s', (command) => expectAsPredicted(command, { shell: 'zsh' }));

test.each(['echo new >! a.txt', 'echo new >!a.txt', "zsh -c 'echo new >! a.txt'"])(
  'bash does what was predicted: %s',
  (command) => expectAsPredicted(command),
);
