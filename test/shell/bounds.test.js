import { expect, test } from 'vitest';
import { BOUNDS } from '../../src/shell/bounds.js';
import { changesOf, effectsOf, memoryWorld } from './world.js';

const MILLION = 1_000_000;

test.each([
  ['a brace bomb', `echo ${'{a,b}'.repeat(200)}`],
  ['nested braces', `echo ${'{a,'.repeat(10_000)}${'}'.repeat(10_000)}`],
  ['a long sequence', 'echo {1..999999999999}'],
  ['nested loops', `${'for i in {1..999}; do '.repeat(8)}echo $i; ${'done; '.repeat(8)}:`],
  ['endless recursion', 'f() { f; f | f; }; f'],
  ['an endless loop', 'while true; do :; done'],
  ['endless eval', `E='eval "$E"; eval "$E"'; eval "$E"`],
  ['a doubling variable', `x=ab; ${'x=$x$x; '.repeat(100)}echo $x`],
  ['a doubling array', `x=(a); ${'x+=("${x[@]}"); '.repeat(100)}:`],
  ['a doubling file', `echo a > f; ${'cat f f > g; cat g g > f; '.repeat(100)}:`],
  ['a pattern that backtracks', `[[ ${'a'.repeat(500)} == ${'*a'.repeat(200)}b ]]`],
  ['a pattern of brackets', `echo ${'['.repeat(50_000)} ${'[a'.repeat(400)}]`],
  ['a long pipeline', `ls ${'| sort '.repeat(10_000)}| xargs -r echo`],
  ['many wrappers', `${'env '.repeat(20_000)}true`],
  ['a 10 MB heredoc', `cat > f <<'E'\n${"it's $(a line)\n".repeat(MILLION)}E`],
  ['a 10 MB string', `echo '${'some text;'.repeat(MILLION)}' > f`],
  ['a 10 MB string with escapes', `echo "${'a \\"b\\" c;'.repeat(MILLION)}" > f`],
  ['many long heredocs', `${`cat > f <<E\n${'line\n'.repeat(1000)}E\n`.repeat(500)}:`],
])('the command after %s is still seen', (_, command) => {
  expect(changesOf(`${command}\nrm -r sessions`)).toMatch(/remove sessions$/);
});

test.each([
  ['10 MB of commands', 'a;'.repeat(5 * MILLION)],
  ['10 MB of words', 'a '.repeat(5 * MILLION)],
  ['nested substitutions', '$('.repeat(MILLION)],
  ['nested quoted substitutions', '"${a:-'.repeat(MILLION)],
  ['nested subshells', '( '.repeat(MILLION)],
  ['heredocs that never end', 'cat <<E '.repeat(MILLION)],
])('the command before %s is still seen', (_, command) => {
  expect(changesOf(`rm -r sessions\n${command}`)).toBe('remove sessions');
});

test('a command that the length limit cuts in two is not taken for a shorter one', () => {
  const cutAfter = 'rm -r sessions';
  const padding = ' '.repeat(BOUNDS.source - cutAfter.length);
  expect(changesOf(`${padding}${cutAfter}/session-2-now/artifacts/tmp`)).toBe('');
});

test('a walk of a large project stops, but not before the sessions', () => {
  const files = Array.from({ length: 20_000 }, (_, n) => `lib/a/${n % 100}/${n}.json`);
  const world = memoryWorld([...files, 'sessions/session-1/metadata.json']);
  const removed = effectsOf("find . -name '*.json' -delete", world).changes.map(({ path }) => path);
  expect(removed).toContain('/ws/sessions/session-1/metadata.json');
  expect(removed.length).toBeLessThan(BOUNDS.walk);
  expect(effectsOf('cp -r lib copy', world).changes).toHaveLength(BOUNDS.copied);
});

test('a listing that nothing acts on is never made', () => {
  const world = { ...memoryWorld(), list: () => expect.unreachable() };
  const command = 'find . -name x | sort | head > list; find . -exec grep a {} +; ls | xargs wc -l';
  expect(changesOf(command, world)).toBe('write list');
});
