import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { onlyReads } from '../../src/shell/reads-only.js';
import { changesOf, effectsOf, memoryWorld } from './world.js';

const effects = (command) => effectsOf(command, memoryWorld(), 'powershell');
const changes = (command) => changesOf(command, memoryWorld(), 'powershell');

test.each([
  ['Remove-Item README.md, .\\src\\app.ts', 'remove README.md, remove src/app.ts'],
  ['REMOVE-ITEM -rec -FO -LiteralPath "sessions\\session-1-old\\"', 'remove sessions/session-1-old'],
  ['Microsoft.PowerShell.Management\\Remove-Item -Path: src -Recurse:$true', 'remove src'],
  ['rm -r -fo src; rm -rf sessions', 'remove src, remove sessions'],
  ['del src\\*.PYC', 'remove src/cache.pyc'],
  ['ri ~\\notes, $HOME\\more', 'remove /home/me/notes, remove /home/me/more'],
  ['ri $env:session_artifacts_dir\\code -r', 'remove sessions/session-2-now/artifacts/code'],
  ['ri sessions -r -Exclude sessions, session-2*, artifacts, code, *.js*', 'remove sessions/session-1-old'],
  ['gci -r -Filter *.pyc | ri', 'remove src/cache.pyc'],
  ['gci sessions | % { ri $_.FullName -r }', 'remove sessions/session-1-old, remove sessions/session-2-now'],
  ['Move-Item -Dest src README.md', 'remove README.md, write src/README.md'],
  ['mv README.md src/app.ts', 'remove README.md, write src/app.ts'],
  ['Rename-Item src/app.ts main.ts', 'remove src/app.ts, write src/main.ts'],
  ['copy README.md src', 'write src/README.md'],
  ['sc -Value x a; ac b x; 1 | Out-File -App c', 'write a, append b, append c'],
  ['npm test *> a; npm test 2>> b; npm test 2>&1 >$null; npm test > NUL', 'write a, append b'],
  ['md "sessions/session-$(Get-Date -Format yyyyMMdd)-x"', 'mkdir sessions/session-unknown-x'],
  ['cd src; if ($x) { ri app.ts } else { ri cache.pyc }', 'remove src/app.ts, remove src/cache.pyc'],
  ['& { return }; 1 | % { return }; ri README.md', 'remove README.md'],
  ["try { throw 'x' } catch { ri src/app.ts }; ri README.md", 'remove src/app.ts, remove README.md'],
  ["'return' > a.ps1; .\\a.ps1; iex return; ri README.md", 'write a.ps1, remove README.md'],
  ['npm test || ri README.md', 'remove README.md'],
  ['$options = @{ a = 1; b = "}" }; [int]$n = 1 + 2\r\nri README.md', 'remove README.md'],
  ['Write-Host "gone: $(ri README.md)"', 'remove README.md'],
  ["'ri README.md' > tidy.ps1; .\\tidy.ps1", 'write tidy.ps1, remove README.md'],
  ['pwsh -NoProfile { ri README.md }', 'remove README.md'],
  ["ri README.md; ri 'src -r", 'remove README.md'],
])('%s', (command, expected) => expect(changes(command)).toBe(expected));

test.each([
  'Remove-Item sessions',
  'Remove-Item sessions -Recurse -WhatIf',
  'Remove-Item README.md src/app.ts',
  'Remove-Item "-Recurse" sessions',
  'Remove-Item $unset -Recurse; Remove-Item "$unset\\sessions" -Recurse; Remove-Item $null',
  'Remove-Item @options',
  'Remove-Item * -Recurse -Exclude $kept',
  'Remove-Item Env:TOKEN, HKCU:\\Software\\x, Alias:ls',
  'Move-Item README.md src/app.ts',
  'gci -Recurse | Where-Object Name -like *.tmp | Remove-Item',
  "gci -Recurse | % { if ($_.Name -like '*.tmp') { ri $_ } }",
  "gci -Recurse | % { try { if ($_.Name -like '*.tmp') { ri $_ } } catch {} }",
  "foreach ($f in gci -Recurse) { $f.Name -like '*.tmp' -and (ri $f) }",
  "if (Test-Path README.md) { throw 'It exists' }; Set-Content README.md x",
  'if (Test-Path README.md) { return }; Set-Content README.md x',
  'if (-not (Test-Path README.md)) { Set-Content README.md x }',
  'cd $somewhere; ri sessions -r',
  'git commit -m "Remove-Item sessions -r; > x" # ri README.md',
  "@'\nri README.md\n'@",
  '$x -gt 1; echo a>b',
])('nothing is reported for %s', (command) => expect(changes(command)).toBe(''));

test.each([
  ["Set-Content a 'it''s', \"`$x\"", "it's\n$x\n"],
  ['$v = \'x\'; "$v-$($v)" | Set-Content a -NoNewline', 'x-x'],
  ['Get-Content b | Set-Content a', undefined],
  ['Get-ChildItem > a', undefined],
  ['Set-Content a x -Encoding utf16', undefined],
])('the text of %s', (command, content) => expect(effects(command).changes[0].content).toBe(content));

test.each([
  ['git checkout -- src\\app.ts', '/ws', 'checkout -- src/app.ts'],
  [
    'Set-Location src; & "C:\\Program Files\\Git\\cmd\\GIT.EXE" reset --hard 2>&1 | Out-Null',
    '/ws/src',
    'reset --hard',
  ],
  ["$files = 'a', 'b'; $out = git -C src restore $files", '/ws/src', 'restore a b'],
  ["Start-Process git -ArgumentList 'clean -fd' -WorkingDirectory src", '/ws/src', 'clean -fd'],
])('git is read in %s', (command, cwd, words) => {
  const [{ place, subcommand, args }] = effects(command).git;
  expect([place.cwd, [subcommand, ...args].join(' ')]).toEqual([cwd, words]);
});

describe("the guard's own commands", () => {
  test.each([
    'session-start --force x',
    'Session-Guard.cmd start --force x',
    "& '.\\node_modules\\.bin\\session-start.ps1' --force x",
    'npx.cmd session-guard start --force x',
    'node .\\node_modules\\session-guard\\bin\\session-start.cjs --force x',
    "iex 'session-start --force x'",
    'powershell -ExecutionPolicy Bypass "session-start --force x"',
    "bash -c 'session-start --force x'",
  ])('are seen in %s', (command) => {
    expect(effects(command).invocations).toEqual([
      { argv: ['start', '--force', 'x'], cwd: '/ws', disguised: false },
    ]);
  });

  test.each(['$env:CLAUDECODE = $null', "$Env:ClaudeCode=''", 'ri Env:\\CLAUDECODE', 'del env:claude*'])(
    'are disguised after %s',
    (hiding) =>
      expect(effects(`${hiding}; session-closeout`).invocations).toMatchObject([{ disguised: true }]),
  );

  test("are not disguised by a variable of PowerShell's own", () => {
    expect(effects('$CLAUDECODE = $null; session-closeout').invocations).toMatchObject([
      { disguised: false },
    ]);
  });
});

test.each([
  ['pwsh -NoProfile -Command "Remove-Item src -Recurse"', 'remove src'],
  ['pwsh -wd src -c ri app.ts', 'remove src/app.ts'],
  ["echo 'ri README.md' | powershell.exe -ep Bypass -Command -", 'remove README.md'],
  ["echo 'ri README.md' > a.ps1; pwsh a.ps1", 'write a.ps1, remove README.md'],
  ['pwsh -File ri README.md', ''],
])('from Bash: %s', (command, expected) => expect(changesOf(command)).toBe(expected));

test.each([
  ['Get-ChildItem -Recurse src\\ | Select-Object -First 3; git status --short', true],
  ["Select-String -Path *.md -Pattern 'a b'", true],
  ['gci | ri', false],
  ['gc a > b', false],
  ['gc (ri a)', false],
  ['ls \\; ri a', false],
  ['ls\rri a', false],
  ['git diff "a"--output=b', false],
])('whether %j only reads', (command, expected) => expect(onlyReads(command, 'powershell')).toBe(expected));

test('a long here-string does not hide what follows it, and deep nesting does not hide what came before', () => {
  expect(changes(`@'\n${'line\n'.repeat(100_000)}'@ > a; ri README.md`)).toBe('write a, remove README.md');
  expect(changes(`ri README.md; ${'('.repeat(100_000)}`)).toBe('remove README.md');
  expect(changes("$s = 'iex $s; iex $s'; ri README.md; iex $s")).toBe('remove README.md');
});

test('no text makes the reader throw', () => {
  const pieces = [
    ...'ri mi ni sc gci cd iex if else foreach in do try % git src * -r -Path: $x $env:A $_ .Name = [0]'.split(
      ' ',
    ),
    ...[
      '(',
      ')',
      '{',
      '}',
      '$(',
      '@(',
      '@{',
      '"',
      "'",
      '@"\n',
      '\n"@',
      '`',
      ',',
      ';',
      '|',
      '&',
      '>',
      '#',
      '\n',
    ],
  ];
  const lines = fc.array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom('', ' ', ' ')), {
    size: 'medium',
  });
  fc.assert(
    fc.property(lines, (line) => Array.isArray(effects(line.flat().join('')).changes)),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 1000) },
  );
});
