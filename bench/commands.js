import { checkoutWith } from './support/checkout.js';
import { cli, emptyNode, inScratch, interleave, ratioRow, scaled, workspaceWith } from './support/measure.js';

export function run() {
  return inScratch((scratch) => {
    const workspace = (sessions) => {
      const options = {
        cwd: workspaceWith(scratch, `with-${sessions}`, sessions),
        env: scratch.env,
        input: '',
      };
      cli(['start', 'bench'], options);
      const command = (args, expect) => ({ run: () => cli(args, options), expect });
      const start = { ...command(['start', 'bench'], /Started/), prepare: () => cli(['closeout'], options) };
      return { command, start, list: command(['list'], /completed/) };
    };
    const [hundred, half, full] = [workspace(100), workspace(scaled(5000)), workspace(scaled(10_000))];
    const wired = checkoutWith(scratch, 'wired', 100).options;
    const quick = interleave({
      node: emptyNode(scratch),
      status: hundred.command(['status'], /bench/),
      wired: { run: () => cli(['status'], wired), expect: /1 live/ },
      help: hundred.command(['--help'], /Daily use/),
      statusline: hundred.command(['statusline'], /bench/),
    });
    const slow = interleave(
      {
        node: emptyNode(scratch),
        start: full.start,
        list: full.list,
        halfStart: half.start,
        halfList: half.list,
      },
      11,
    );
    return [
      ratioRow('`status`, 100 sessions', quick.status, quick.node, 'empty Node', 2),
      ratioRow('`status` after `init`, with an agent at work', quick.wired, quick.node, 'empty Node', 2),
      ratioRow('`--help`', quick.help, quick.node, 'empty Node'),
      ratioRow('`statusline`, 100 sessions', quick.statusline, quick.node, 'empty Node', 2),
      ratioRow('`start`, 10,000 sessions', slow.start, slow.node, 'empty Node', 15),
      ratioRow('`list`, 10,000 sessions', slow.list, slow.node, 'empty Node', 15),
      ratioRow('`start`, growth', slow.start, slow.halfStart, '5,000 sessions', 2),
      ratioRow('`list`, growth', slow.list, slow.halfList, '5,000 sessions', 2),
    ];
  });
}
