import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandLines } from './lines.js';
import { effectsOf } from './world.js';

const lines = commandLines({ plain: false });
const syntax = fc.string({ unit: fc.constantFrom(...'\'"`$(){}[]<>|&;\\\n\0 #!*=~-,.a1\ufdd0\ufdd3') });
const damaged = fc
  .tuple(lines, fc.nat(), fc.nat(4), syntax)
  .map(
    ([line, at, cut, noise]) =>
      line.slice(0, at % line.length) + noise + line.slice((at % line.length) + cut),
  );

test.each([
  ['well-formed lines', lines],
  ['damaged lines', damaged],
  ['any text', fc.oneof(syntax, fc.string({ unit: 'binary' }))],
])('%s raise no error, and give only paths that the file system would take', (_, commands) => {
  fc.assert(
    fc.property(commands, (command) => {
      const { changes, invocations } = effectsOf(command);
      for (const file of [...changes.map((change) => change.path), ...invocations.map(({ cwd }) => cwd)]) {
        expect(file).toBe(path.resolve(file));
        expect(file).not.toMatch(/[\0\ufdd0-\ufdd2]/);
      }
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 3000) },
  );
});
