import fc from 'fast-check';
import { expect, test } from 'vitest';
import { globsOverlap, matchesGlob } from '../../src/lib/globs.js';

test.each([
  ['src/**', 'src/a.ts', true],
  ['src', 'src/deep/*.ts', true],
  ['src/*.ts', 'src/a.*', true],
  ['**/*.md', 'docs/**', true],
  ['src/{a,b}.ts', 'src/b.ts', true],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['src/*.ts', 'src/*.js', false],
  ['src/**', 'test/**', false],
  ['src/a.ts', 'src/b.ts', false],
  ['src/{a,b}.ts', 'src/c.ts', false],
])('%s and %s overlap: %s', (first, second, expected) => {
  expect([globsOverlap(first, second), globsOverlap(second, first)]).toEqual([expected, expected]);
});

test('two globs that cover one file always overlap', () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const glob = fc
    .tuple(joined('a', 'b', '*', '**', '{a,b}', '?'), fc.constantFrom('', '/x.ts', '/*.ts'))
    .map((parts) => parts.join(''));
  const file = joined('a', 'b').map((folder) => `${folder}/x.ts`);
  const property = fc.property(glob, glob, file, (first, second, name) => {
    if (matchesGlob(first, name) && matchesGlob(second, name)) expect(globsOverlap(first, second)).toBe(true);
  });
  fc.assert(property, { numRuns: 3000, seed: 1 });
});

test.each([
  ['app/[id]/*.[jt]s', 'app/[id]/page.ts'],
  ['app/[[...all]]/(shop)/v[0-9]/**', 'app/[[...all]]/(shop)/v2/page.tsx'],
])('%s may use brackets both as a folder name and as a class', (glob, file) => {
  expect([matchesGlob(glob, file), globsOverlap(glob, file)]).toEqual([true, true]);
  expect(matchesGlob(glob, file.replace('.ts', '.md').replace('v2', 'vx'))).toBe(false);
});
