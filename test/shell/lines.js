import fc from 'fast-check';
import { PROGRAMS } from '../../src/shell/programs/index.js';

const NAMES = PROGRAMS.flatMap(({ names }) => names);

const WORDS = `a src sessions README.md . .. / - -- * r? sessions/* src/* ~ ~/x X=1 HOME=rm CLAUDECODE=
  -r -rf -i -Ei -nEi -pi --in-place -e -n -x -fdx -a -ua --all -o -O -sSLo --output --remote-name -d -D -c -S -u -C -I -t -p
  -name -type f -delete -exec -execdir ! ';' s/a/b/ clean stash push exec x dlx run start https://x.test/a of=a
  %s 'r%s' m session-%s pty.spawn spawn pty new send-keys Enter 1 ""`.split(/\s+/);
const EXPANSIONS =
  String.raw`$X "$X" $1 "$@" $(ls) $(date) $((1+$X)) {a,b} {1..3} {} \; \n <(ls) $'\0' [a- ?(a)`
    .split(' ')
    .concat([
      '${X:-a}',
      '${X%%*}',
      '${X//a/b}',
      '${X[1]}',
      '${#X}',
      '`pwd`',
      'X=(a b)',
      '> a',
      '>> $X',
      '<<< a',
    ]);
const JOINTS = ['; ', ';', ' && ', '||', ' | ', '|', ' & '];
const REDIRECTS = ['', '', '', '', ' 2>&1', '>/dev/null', ' 2>/dev/null', '<a'];

const pick = (items) => fc.constantFrom(...items);

/** Command lines made of the programs that the analysis knows. `plain` ones have no expansion in them. */
export function commandLines({ plain }) {
  const name = fc
    .tuple(fc.oneof({ arbitrary: pick(NAMES), weight: 3 }, pick(['*', 'r?', '~'])), fc.nat(9))
    .map(([text, style]) => [`/bin/${text}`, `"${text}"`, `${text[0]}''${text.slice(1)}`][style] ?? text);
  const word = fc.oneof({ arbitrary: pick(plain ? WORDS : [...WORDS, ...EXPANSIONS]), weight: 5 }, name);
  const simple = fc
    .tuple(name, pick(REDIRECTS), fc.array(word, { maxLength: 5 }))
    .map(([program, redirect, words]) => [program + redirect, ...words].join(' '));
  return fc.letrec((tie) => ({
    line: fc.oneof(
      { maxDepth: 3 },
      { arbitrary: simple, weight: 3 },
      fc.tuple(tie('line'), pick(JOINTS), tie('line')).map((parts) => parts.join('')),
      fc
        .tuple(tie('line'), pick(plain ? PLAIN_FRAMES : [...PLAIN_FRAMES, ...FRAMES]))
        .map(([line, frame]) => frame.split('…').join(line)),
    ),
  })).line;
}

const PLAIN_FRAMES = ['( … )', 'if …; then …; fi', 'for X in *; do …; done', "npx -c '…'", 'env …', 'sudo …'];
const FRAMES = [
  'X=$( … )',
  'f() { …; }; f a',
  'while read X; do …; done',
  'sh <<E\n…\nE\n:',
  'case $X in a) …;; esac',
];
