import path from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_CONFIG } from '../../src/workspace/config.js';
import { numbered } from '../../src/workspace/layout.js';
import { within } from '../../src/workspace/paths.js';
import { decideWrite } from '../../src/writes/rules/table.js';

test.each([
  ['C:\\ws', 'C:\\ws\\sessions\\a', 'sessions/a'],
  ['C:\\ws', 'c:\\WS\\src\\a.ts', 'src/a.ts'],
  ['C:\\ws', 'C:\\ws', ''],
  ['C:\\ws', 'C:\\ws\\..notes', '..notes'],
  ['C:\\ws', 'C:\\ws2\\a', undefined],
  ['C:\\ws', 'D:\\ws\\a', undefined],
  ['\\\\server\\share\\ws', '\\\\server\\share\\ws\\a', 'a'],
])('on Windows, from %s the path %s is %j', (folder, file, relative) => {
  expect(within(folder, file, path.win32)).toBe(relative);
});

test.each([
  ['C:\\my.ws\\plan', 'C:\\my.ws\\plan-2'],
  ['/my.ws/a.test.js', '/my.ws/a-2.test.js'],
  ['release-1.2.md', 'release-1.2-2.md'],
  ['lib-3.6.0.min.js', 'lib-3.6.0-2.min.js'],
  ['v1.2', 'v1.2-2'],
  ['logs.7z', 'logs-2.7z'],
  ['/ws/.env', '/ws/.env-2'],
])('a second %s is %s', (file, second) => {
  expect(numbered(file, 2)).toBe(second);
});

test.each([
  ['.Session-Guard/config.json', 'guard-files'],
  ['SESSIONS/other/Metadata.JSON', 'new-session'],
  ['Sessions/other/a.md', 'other-session'],
])('%s is caught by %s only where the file system folds case', (relative, rule) => {
  const ruleWith = (foldCase) =>
    decideWrite({
      change: { action: 'write', path: relative },
      relative,
      activeId: 'active',
      config: DEFAULT_CONFIG,
      foldCase,
      isNonSessionEntry: () => false,
      renamesProjectFile: () => false,
      hitsStore: () => false,
      wiring: () => [],
    }).rule;
  expect(ruleWith((name) => name.toLowerCase())).toBe(rule);
  expect(ruleWith((name) => name)).not.toBe(rule);
});

test.each([
  ['/ws/src/.env', 'src/.env'],
  ['/ws/src/../a', 'a'],
  ['/ws/./src//a/', 'src/a'],
  ['/ws/', ''],
  ['/ws/..', undefined],
  ['/ws/src/../../etc/passwd', undefined],
  ['/ws-2/a', undefined],
])('`within` reads %s as %s', (file, relative) => {
  expect(within('/ws', file, path.posix)).toBe(relative);
});
