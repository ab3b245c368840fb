// All hooks of a mix of tool calls, with every change recorded, through each way into the hook server.
import { callMix } from './support/call-mix.js';
import { checkoutWith } from './support/checkout.js';
import { claudeLine, openCodePlugin, piExtension } from './support/clients.js';
import { inScratch, scaled } from './support/measure.js';
import { playMix } from './support/play-mix.js';

const CLIENTS = [
  ['hook line', claudeLine, { mean: 0.6, read: 0.3, write: 0.9 }],
  ["OpenCode's plugin", openCodePlugin, { mean: 0.3 }],
  ["pi's extension", piExtension, { mean: 0.3 }],
];

export function run({ folder }) {
  return inScratch(async (scratch) => {
    const checkout = checkoutWith(scratch, 'mix', scaled(2000, 100));
    const rows = [];
    for (const [name, connect, targets] of CLIENTS) {
      const [client, label] = [await connect(checkout), `2,000 files, ${name}`];
      rows.push(...(await playMix(scratch, checkout, client, callMix(folder), label, targets)));
    }
    return rows;
  });
}
