import { expect, test } from 'vitest';
import { parseConfig } from '../../src/workspace/config/parse.js';
import { DEFAULT_CONFIG } from '../../src/workspace/config.js';

const read = (config) =>
  parseConfig(typeof config === 'string' ? config : JSON.stringify(config), 'config.json');

test.each(['', ' \r\n', '{}'])('%j gives the defaults', (text) => {
  expect(read(text)).toEqual(DEFAULT_CONFIG);
});

test('keys and words may be spelled another way, and globs keep their case', () => {
  expect(read({ Idle_Timeout: ' OFF', ROUTING: 'Strict', keep: ['Docs/**'] })).toMatchObject({
    idleTimeout: Infinity,
    routing: 'strict',
    keep: ['Docs/**'],
  });
});

test('routes are a list or a map', () => {
  expect([read({ routes: ['a/**'] }).routes, read({ routes: { 'a/**': 'docs' } }).routes]).toEqual([
    [{ glob: 'a/**' }],
    [{ glob: 'a/**', kind: 'docs' }],
  ]);
});

test.each([
  [{ idleTimeout: 10 }, '"idleTimeout" is 10, but must be a duration'],
  [{ routes: { a: 'misc' } }, 'one of code, tests'],
  [{ protect: 'no' }, '"protect" is "no", but must be true or false'],
  [{ routing: 'strict', Routing: 'default' }, 'given twice'],
  [{ format: { toString: 1 } }, '"format" is'],
  ['{"keep": [],,}', 'not valid JSON'],
  ['[]', 'does not hold a JSON object'],
])('%j is refused with its cause', (config, cause) => {
  expect(() => read(config)).toThrow(
    expect.objectContaining({ code: 'bad-config', message: expect.stringContaining(cause) }),
  );
});

test('a newer format is refused with the way to upgrade, whatever keys it has', () => {
  expect(() => read({ novelty: 1, Format: 2 })).toThrow(
    expect.objectContaining({ code: 'newer-format', hints: [expect.stringContaining('Upgrade')] }),
  );
});

test("a route's kind is read in any case, and its glob as written", () => {
  expect(parseConfig('{"routes": {"*.LOG": " Notes"}}', 'config.json').routes).toEqual([
    { glob: '*.LOG', kind: 'notes' },
  ]);
});
