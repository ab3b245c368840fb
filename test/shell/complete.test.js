// A command's writes are `named` for its agent only if the analysis saw all of them.
import { expect, test } from 'vitest';
import { effectsOf, memoryWorld } from './world.js';

const isComplete = (command, dialect) => effectsOf(command, memoryWorld(), dialect).complete === true;

test.each([
  ['sed -i s/a/b/ src/app.ts && rm README.md'],
  ['for name in a b; do echo x > "src/$name.ts"; done'],
  ["Set-Content src/app.ts 'x'; (Get-Item README.md).Name", 'powershell'],
])('all that this writes is known: %s', (command, dialect) => {
  expect(isComplete(command, dialect)).toBe(true);
});

test.each([
  ['a program', 'sed -i s/a/b/ src/app.ts && npm test'],
  ['a file that is named at run time', 'while read -r name; do rm "$name"; done'],
  ['a redirection that is named at run time', 'read -r name; echo x > "$name"'],
  ['nesting past the limit', `${'eval '.repeat(40)}rm README.md`],
  ['a loop past the limit', 'for a in {1..200}; do for b in {1..200}; do echo x > "$a-$b"; done; done'],
  ['a script past the limit', `${'true; '.repeat(30_000)}rm README.md`],
  ['a static .NET method', "[IO.File]::Delete('README.md')", 'powershell'],
  ['a static .NET method in an assignment', "$null = [IO.File]::Delete('README.md')", 'powershell'],
  ["an object's method", '(Get-Item README.md).Delete()', 'powershell'],
])('%s may write anything', (_, command, dialect) => {
  expect(isComplete(command, dialect)).toBe(false);
});
