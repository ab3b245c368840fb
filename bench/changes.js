// What the commands that read the record of changes cost.
import { checkoutWith, fileName, storeHistory } from './support/checkout.js';
import { cli, emptyNode, inScratch, interleave, peakMegabytes, ratioRow, scaled } from './support/measure.js';

function measureCommands(scratch, rounds = 7) {
  const checkout = checkoutWith(scratch, 'history', scaled(2000, 200), scaled(50, 2));
  storeHistory(checkout);
  const command = (argsFor, expect) => ({
    prepare: argsFor,
    run: (args) => cli(args, checkout.options),
    expect,
  });
  const { node, ...commands } = interleave(
    {
      node: emptyNode(scratch),
      '`changes`': command(() => ['changes'], /file-\d+/),
      '`changes <path>`': command(() => ['changes', fileName(7)], /file-7\b/),
      '`changes --agent`': command(() => ['changes', '--agent', 'agent-70-of'], /file-\d+/),
      '`blame`': command(() => ['blame', fileName(7), '--json'], /"claude-agent-/),
      '`undo <path>`': command((round) => ['undo', fileName(100 + round), '--json'], /"restored":\s*\[\s*"/),
    },
    rounds,
  );
  const rows = Object.entries(commands).map(([name, ms]) =>
    ratioRow(`${name}, 100,000 changes stored`, ms, node, 'empty Node', 10),
  );
  return [...rows, measureReport(scratch, checkout)];
}

function measureReport({ base }, { options }) {
  const args = ['report', '--changes', '--out', `${base}/report.html`];
  const began = performance.now();
  const megabytes = peakMegabytes(args, options);
  const ms = performance.now() - began;
  return {
    work: '`report --changes`, 100,000 changes stored',
    figure: `${Math.round(ms)} ms, ${megabytes} MB`,
    target: '≤ 5000 ms',
    met: ms <= 5000,
  };
}

export function run() {
  return inScratch(measureCommands);
}
