import { expect, test } from 'vitest';
import { parsePatch, rewritePatchPaths } from '../../src/hosts/patch.js';

const PATCH = `*** Begin Patch
*** Add File: docs/new file.md
+# Title
+*** Delete File: only-text
*** Update File: metadata.json
@@
 {
-  "status": "active",
+  "status": "completed",
@@ function main
 *** Delete File: only-context
-old
*** End of File
*** Update File: a.js
*** Move to: b.js
@@
-x
+y
*** Delete File: gone.js
*** End Patch
`;

const CHANGES = [
  { action: 'write', path: 'docs/new file.md', content: '# Title\n*** Delete File: only-text\n' },
  {
    action: 'edit',
    path: 'metadata.json',
    replacements: [
      { from: '{\n  "status": "active",', to: '{\n  "status": "completed",' },
      { from: '*** Delete File: only-context\nold', to: '*** Delete File: only-context' },
    ],
  },
  { action: 'remove', path: 'a.js' },
  { action: 'write', path: 'b.js', movedFrom: 'a.js' },
  { action: 'remove', path: 'gone.js' },
];

test.each([
  ['clean', PATCH],
  ['with CRLF', PATCH.replaceAll('\n', '\r\n')],
  ['with a BOM', `\ufeff${PATCH}`],
  [
    'with a padded header',
    PATCH.replace('*** Add File: docs/new file.md', '  *** Add File: docs/new file.md  '),
  ],
])('reads every kind of section, %s', (_, patch) => {
  expect(parsePatch(patch)).toEqual(CHANGES);
});

test('a hunk with nothing to find has no known replacements', () => {
  expect(parsePatch('*** Update File: log.md\n@@\n+more\n')).toEqual([{ action: 'edit', path: 'log.md' }]);
});

test.each(['', 'hello', '*** Begin Patch\n*** Add File: \n*** End Patch'])('%j changes nothing', (text) => {
  expect(parsePatch(text)).toEqual([]);
});

test.each(['\n', '\r\n'])('rewrites the headers and no other byte, with %j', (end) => {
  const patch = PATCH.replaceAll('\n', end);
  const paths = new Map([
    ['b.js', '/ws/$&.js'],
    ['only-text', 'no'],
    ['only-context', 'no'],
  ]);
  expect(rewritePatchPaths(patch, paths)).toBe(patch.split('b.js').join('/ws/$&.js'));
});
