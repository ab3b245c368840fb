// What the record of changes costs: in the hooks of a mix of tool calls, and in its own commands.
import { callMix } from './call-mix.js';
import { checkoutWith, fileName, storeHistory } from './checkout.js';
import { claudeLine, openCodePlugin, piExtension } from './clients.js';
import { cli, emptyNode, inScratch, interleave, peakMegabytes, ratioRow } from './measure.js';
import { playMix } from './play-mix.js';

async function measureMixes(scratch, calls) {
  const checkout = checkoutWith(scratch, 'mix', 2000);
  const rows = [];
  for (const [name, connect, targets] of [
    ['hook line', claudeLine, { mean: 0.6, read: 0.3, write: 0.9 }],
    ["OpenCode's plugin", openCodePlugin, { mean: 0.3 }],
    ["pi's extension", piExtension, { mean: 0.3 }],
  ])
    rows.push(
      ...(await playMix(scratch, checkout, await connect(checkout), calls, `2,000 files, ${name}`, targets)),
    );
  return rows;
}

function measureCommands(scratch, rounds = 7) {
  const checkout = checkoutWith(scratch, 'history', 2000, 50);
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

export function run({ folder }) {
  return inScratch(async (scratch) => [
    ...(await measureMixes(scratch, callMix(folder))),
    ...measureCommands(scratch),
  ]);
}
