import { expect, test } from 'vitest';
import { markdownText } from '../../../src/lib/text.js';
import { oneSession, reportOpener } from '../../support/report-page.js';

const open = reportOpener();

async function shown(summary, options) {
  const { box, guard, folder } = await oneSession();
  box.write(`${folder}/session-summary.md`, summary);
  return open(guard, options);
}

test('a summary has its tables and nested lists, and a wide table stays within a phone', async () => {
  const table = `| file | lines |\r\n|---|--:|\r\n| \`a.ts\` | ${'9'.repeat(200)} |\r\n`;
  const { page, texts } = await shown(
    `\uFEFF${table}\r\n- outer\r\n  3. no\r\n\r\n3. third\r\n   - **inner**\r\n`,
    {
      viewport: { width: 390, height: 600 },
    },
  );
  expect(await texts('.summary :is(th, td code)')).toEqual(['file', 'lines', 'a.ts']);
  expect(await texts('.summary ol[start="3"] > li > ul strong')).toEqual(['inner']);
  expect(await page.locator('td + td').evaluate((cell) => cell.style.textAlign)).toBe('right');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test('a Windows path keeps its backslashes, whether or not its writer escaped it', async () => {
  const paths = [
    'C:\\temp\\_cache',
    'C:\\_cache',
    'src\\lib\\__init__.py',
    '\\\\server\\share\\.git',
    'D:\\a\\',
  ];
  const escaped = paths.map((path) => markdownText(path));
  const { texts } = await shown([...paths, ...escaped, 'snake\\_case \\*plain\\*'].join('\n\n'));
  expect(await texts('.summary p')).toEqual([...paths, ...paths, 'snake_case *plain*']);
});

test('paths, globs and products keep their marks, and emphasis still works', async () => {
  const plain = [
    'src/__init__.py',
    '__init__ or __str__',
    'pages/_app_.tsx',
    '2*3*4',
    '2**8 or 2**9',
    'a/**/*.ts, b/**/*.js',
  ];
  const { texts } = await shown([...plain, '**src/__init__.py**, **docs/**. _Done_ *now*'].join('\n\n'));
  expect((await texts('.summary p')).slice(0, -1)).toEqual(plain);
  expect(await texts('.summary :is(strong, em)')).toEqual(['src/__init__.py', 'docs/', 'Done', 'now']);
});

test('HTML stays text, no image is fetched, and only a web address is a link', async () => {
  const { page, texts } = await shown(
    [
      '<b onclick="alert(1)">bold</b>',
      '![chart](https://example.invalid/a.png)',
      '[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) [c](data:image/png;base64,AA) [d](../x.md) [e](//example.invalid)',
      '[docs](https://example.invalid/docs)',
    ].join('\n\n'),
  );
  expect((await texts('.summary p')).slice(0, 2)).toEqual([
    '<b onclick="alert(1)">bold</b>',
    '[image: chart, https://example.invalid/a.png]',
  ]);
  expect(await page.locator('.summary :is(img, b)').count()).toBe(0);
  expect(await page.locator('a').evaluateAll((all) => all.map(({ href, rel }) => [href, rel]))).toEqual([
    ['https://example.invalid/docs', 'noopener noreferrer'],
  ]);
});
