import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isJudged } from '../../src/shell/git/subcommands.js';
import { onlyReads } from '../../src/shell/reads-only.js';
import { scratch } from '../support/scratch.js';
import { commandLines } from './lines.js';
import { effectsOf, memoryWorld } from './world.js';

const READING = [
  'grep -rn "a\\|b" src 2>/dev/null | head -20',
  "cat scripts/bash/x.sh docs/rm/notes.md\nsed -n '1,200p' src/session-guard.ts",
  'cd src && git -C .. --no-pager log --format="%h %s" -3 2>&1 || echo "it\'s \\"gone\\""',
  "find . -type d \\( -name '*.ts' -o -name rm \\) | sort | uniq -c",
  'rg -n "mkdir\\(|^x$" src \\\n  -g \'*.{ts,md}\'',
  'gh pr view 1 --json title -q \'"\\(.title) > $x"\'',
  'git diff HEAD@{1} -- src/*.ts',
  '# Where is it?\nwc -l <a.txt; ls "$HOME/x"',
];

const NOT_READING = [
  ...['npm test', 'ls; make', 'ls\nmake', 'ls | sh', 'ls & make', './ls', 'A=1 ls', '(ls)', 'ls > a', 'ls>a'],
  ...['ls >/dev/null/../a', 'ls >&12', 'cat <>a', 'cat <(make)', 'ls $(make)', 'ls "$(make)"', 'ls "`make`"'],
  ...[
    'ls "$\\\n(make)"',
    "ls # it's\nmake # '",
    'ls "\\\\"; make; ls "\\\\"',
    "ls '\\'; make; ls '\\'",
    "ls 'a",
  ],
  ...['sed -i s/a/b/ a', 'sed -n 1p -i a', "sed -n '1w p' a", 'sed -n wp a', 'sed -n 1p *', 'sort -ro a b'],
  ...['uniq a b', "find . '-delete'", "find . ''-delete", 'find . -del\\ete', 'find . -de{l,l}ete', 'find *'],
  ...[
    'find . "-del\\\nete"',
    'find . -fprint a',
    'rg --pre=make a',
    "printf -v 'a[$(make)]' x",
    'gh pr checkout 1',
  ],
  ...['git diff --output=a', 'git diff "--output=a b"', 'git grep -Omake a', 'git -c a=b status', 'git st'],
  ...["git -C '' stash show", 'git -C a* status', 'git -C', 'git push', 'sort a &>/dev/null cat -o b'],
];

const from = (text) => fc.constantFrom(...text.split('~'));
const PROGRAM = from(
  'ls~cat~echo~cd~grep~c"a"t~find~find .~sed -n~sed -n 1p~sort~uniq~printf~git~git -C~git diff~git --no-pager~gh pr~rm',
);
const WORD = from(
  [
    'a~z~.~*~-*~1p~1,2p~status~stash~view~checkout~-c~-i~-o~-delete~-exec~--output=a~{-i,a}~日本~2>&1~>/dev/null~>a',
    '\'~"~\'\'~""~\\~\\\\~\\"~\\\n~\\ ~\\(~$~$a~`~#~;~|~&~&&~\n~\t~(~)~<~=~%~:~rm z',
  ].join('~'),
);
const TEXT = fc.array(WORD, { minLength: 1, maxLength: 3 }).map((words) => words.join(''));
const ARGUMENT = fc.oneof(
  WORD,
  TEXT,
  fc.tuple(from('\'~"'), TEXT).map(([quote, text]) => quote + text + quote),
);
const SIMPLE = fc.tuple(PROGRAM, fc.array(ARGUMENT, { maxLength: 3 })).map((words) => words.flat().join(' '));
const LINES = fc
  .tuple(fc.array(SIMPLE, { minLength: 1, maxLength: 2 }), from(';~ && ~|~\n'))
  .map(([commands, joiner]) => commands.join(joiner));

test.each(READING)('only reads: %j', (line) => expect(onlyReads(line)).toBe(true));
test.each(NOT_READING)('may write: %j', (line) => expect(onlyReads(line)).toBe(false));

test('the analysis finds nothing to judge in a line that only reads', () => {
  const worlds = [memoryWorld(), memoryWorld(['-delete', '-i', 'stash', 'z'])];
  const reading = fc
    .sample(fc.oneof(LINES, commandLines({ plain: true })), 4000)
    .filter((line) => onlyReads(line));
  expect(reading.length).toBeGreaterThan(100);
  for (const line of reading) {
    for (const { changes, invocations, git = [] } of worlds.map((world) => effectsOf(line, world))) {
      const judged = git.filter(({ subcommand }) => isJudged(subcommand));
      expect([...changes, ...invocations, ...judged], line).toEqual([]);
    }
  }
});

test('bash changes no file when it runs lines that only read', () => {
  const box = scratch();
  for (const name of ['a', 'z', '-i', '-delete', '-o']) box.write(name, 'b\na\n');
  const before = box.snapshot('.');
  const lines = fc.sample(LINES, 600).filter((line) => onlyReads(line) && !/g[ih]/.test(line));
  const script = 'for line; do (eval "$line") </dev/null >/dev/null 2>&1; done; echo $#';
  const ran = spawnSync('bash', ['-c', script, 'bash', ...lines], { cwd: box.root, env: box.env });
  expect(Number(ran.stdout)).toBeGreaterThan(20);
  expect(box.snapshot('.')).toEqual(before);
});
