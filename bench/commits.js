// `diff` and `commit` for one agent's few files, in a large checkout with a long record and others' uncommitted work.
import { checkoutWith, fileName, storeHistory } from './support/checkout.js';
import { cli, emptyNode, execute, inScratch, interleave, ratioRow, scaled } from './support/measure.js';

const [FILES, EDITS, ROUNDS] = [scaled(20_000, 100), 5, 7];
/** Two agents work in each of these files. */
const WORKED_ON = Array.from({ length: 20 }, (_, index) => index * Math.floor(FILES / 20));

export function run() {
  return inScratch((scratch) => {
    const checkout = checkoutWith(scratch, 'commits', FILES, EDITS);
    const { options } = checkout;
    storeHistory(checkout);
    const git = (...args) => execute('git', args, options);
    git('config', 'user.name', 'bench');
    git('config', 'user.email', 'bench@example.com');
    git('config', 'gc.auto', '0');
    git('-c', 'core.bigFileThreshold=1', 'commit', '--quiet', '--all', '--message=Earlier work');

    const edit = (agent, files, line) => {
      const script = `s/value${line} = .*/value${line} = '${agent}';/`;
      cli(['exec', '--agent', agent, '--', 'sed', '-i', script, ...files.map(fileName)], options);
    };
    edit('other', WORKED_ON, 9);
    edit('reviewed', WORKED_ON, 8);
    const { node, diff, commit } = interleave(
      {
        node: emptyNode(scratch),
        diff: { run: () => cli(['diff', '--agent', 'reviewed'], options), expect: /^\+export const value8/m },
        commit: {
          prepare: (round) => edit('committer', WORKED_ON.slice(0, 5), 10 + round),
          run: () => cli(['commit', '--agent', 'committer', '--yes', '-m', 'Work'], options),
          expect: /^Committed \w+, with 5 files/,
        },
      },
      ROUNDS,
    );
    const where = '20,000 files, 100,000 changes stored';
    return [
      ratioRow(`\`diff --agent\` of 20 files, ${where}`, diff, node, 'empty Node', 8),
      ratioRow(`\`commit\` of 5 files, ${where}`, commit, node, 'empty Node', 15),
    ];
  });
}
