import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PACKAGE } from '../../support/scratch.js';

test("no command builds its own JSON: the shape belongs in its feature's results.ts", () => {
  const folder = `${PACKAGE}/src/entry/cli`;
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const builders = files.filter((file) => /\bjson: \{/.test(fs.readFileSync(`${folder}/${file}`, 'utf8')));
  // Completion belongs to the CLI alone, and has no operation behind it.
  expect(builders).toEqual(['commands/insight/completion.ts']);
});
