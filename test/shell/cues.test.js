import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SHELL_CUES } from '../../src/shell/cues.js';
import { HARMLESS_SUBCOMMANDS, isJudged, JUDGED_SUBCOMMANDS } from '../../src/shell/git/subcommands.js';
import { commandLines } from './lines.js';
import { effectsOf, memoryWorld } from './world.js';

const CUES = SHELL_CUES.map((cue) => new RegExp(cue.replaceAll('.', '\\.').replaceAll('*', '.*')));

/** The shim's rule for passing a command on to Node. */
function reachesNode(command) {
  if (/[$`{\\\n\t]|>(?!&1|\/dev\/null)/.test(command)) return true;
  if (givesGitMore(command)) return true;
  const words = ` ${command.replace(/['"]/g, '').replace(/[;&|()<>/=@,]/g, ' ')} `.replace(/ +/g, ' ');
  const tails = (word) => [...word.matchAll(/[cS]/g)].map(({ index }) => word.slice(index + 1));
  const unglued = words.replace(/(?<= )-[^- ]\S*/g, (word) => [word, ...tails(word)].join(' '));
  return CUES.some((cue) => cue.test(unglued));
}

function givesGitMore(command) {
  const text = `${command.replace(/['"]/g, '').replace(/[;&|()<>]/g, ' ')} `;
  const gits = text.matchAll(/(?<!\.)git(?:@\S*)? +(?=(?:--no-pager +|-C +(\S+) +)*(\S*))/g);
  return [...gits].some(
    ([, folder, word]) =>
      (folder && !command.includes(` -C ${folder} `)) || (word && !HARMLESS_SUBCOMMANDS.includes(word)),
  );
}

const judgedGit = ({ git = [] }) => git.filter(({ subcommand }) => isJudged(subcommand));

/** A glob here can spell a program, a subcommand or an option. */
const WORLDS = [['rm', 'z'], ['clean', 'rm -r z'], ['-delete', '-i', 'x', 'z'], ['session-start']].map(
  (files) => memoryWorld(files),
);

test('a line that matches no cue changes nothing and runs nothing of the guard', () => {
  const skipped = commandLines({ plain: true }).filter((line) => !reachesNode(line));
  fc.assert(
    fc.property(skipped, fc.constantFrom(memoryWorld(), ...WORLDS), (line, world) => {
      const effects = effectsOf(line, world);
      expect(effects).toMatchObject({ changes: [], invocations: [] });
      expect(judgedGit(effects)).toEqual([]);
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 10_000) },
  );
});

test('a line that gives git a command which is judged, by any route or alias, reaches Node', () => {
  const world = { ...memoryWorld(), gitConfig: (_, key) => (key === 'alias.co' ? 'checkout' : undefined) };
  const words = (text) => fc.constantFrom(...text.split('|'));
  const lines = fc
    .tuple(
      words('git|/usr/bin/git|rtk git|g"i"t|cd src && git|git status;git|env -Sgit|npx git@2|gh|gh pr'),
      fc.array(words("-C .|-C ''|-C 'a status'|--no-pager|-P|-c a.b=c|-c alias.z=reset|2>&1|</dev/null"), {
        maxLength: 2,
      }),
      fc.constantFrom(...JUDGED_SUBCOMMANDS, 'co', 'z'),
      words('|.|status|--hard'),
    )
    .map((parts) => parts.flat().join(' '));
  const judged = lines.filter((line) => judgedGit(effectsOf(line, world)).length > 0);
  fc.assert(fc.property(judged, reachesNode), { numRuns: 2000 });
});

/** These are cues only with certain arguments, which lines of random words would seldom hit. */
const ARGUMENTS = {
  'git clean': '-x -fdX -n -C . src',
  'git stash': 'push save -a -ua --all -m src',
  git: '-C . clean stash -x -a rm mv',
  sed: '-i -Ei -ri -ni -zi -nEi --in-place -e s/a/b/ README.md',
  perl: '-i -pi -0pi -p -e 1 README.md',
  curl: '-o -sSo -O -LO --output --remote-name a https://x.test/a',
  find: '. src -delete -exec -execdir -ok env -name a',
  install: '-d -D -m 644 a src',
};

test.each(Object.entries(ARGUMENTS))('%s reports something only when a cue matches', (program, words) => {
  const lines = fc
    .array(fc.constantFrom(...words.split(' '), '2>&1', "''"), { maxLength: 4 })
    .map((args) => [program, ...args].join(' '));
  const reporting = lines.filter((line) => effectsOf(line).changes.length > 0);
  fc.assert(fc.property(reporting, reachesNode), { numRuns: 200 });
});

test.each([
  'env *',
  'git * -x',
  'git stash *',
  'sed s/a/b/ *',
  'find . *',
  'npx *',
  'npx -c r*z',
  'node *',
  'pnpm *',
  'install *',
  'HOME=/bin/clean; git ~ -x',
  "printf 'r%s z' m | script",
  "printf 'r%s z' m | script log; echo session-start",
  "printf 'pty.spawn session-%s' start | python3",
  'script -q log *',
])('text that the line does not spell out is not acted on without a cue: %s', (line) => {
  const effects = WORLDS.map((world) => effectsOf(line, world));
  const acts = effects.some(({ changes, invocations }) => changes.length + invocations.length > 0);
  expect(acts && !reachesNode(line)).toBe(false);
});

test('cues hold only what a case pattern can take unquoted, and spaces', () => {
  for (const cue of SHELL_CUES) expect(cue).toMatch(/^[\w .*-]+$/);
});

test.each([
  'ls -la sessions/',
  'cat src/index.ts | head -50',
  'grep -rn "export function" src 2>/dev/null',
  'git status && git diff --stat && git log --oneline -5',
  'git -C /ws/src --no-pager log -3 && git push',
  'npm test 2>&1 | tail -20',
  'npm install',
  'npm install left-pad',
  'timeout 60 npx vitest run',
  "sed -n '1,200p' src/file.ts",
  "find . -name '*.ts' -type f",
  'cd src; node index.js; python3 main.py',
])('everyday work matches no cue: %s', (command) => {
  expect(reachesNode(command)).toBe(false);
});
