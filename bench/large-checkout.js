// The mix of tool calls in a checkout of 100,000 files, with what scripts change recorded too.
import { callMix } from './support/call-mix.js';
import { serverPid } from './support/caller.js';
import { checkoutWith } from './support/checkout.js';
import { claudeLine } from './support/clients.js';
import { inScratch, residentMegabytes, scaled } from './support/measure.js';
import { playMix } from './support/play-mix.js';

const LABEL = '100,000 files';

export function run({ folder }) {
  return inScratch(async (scratch) => {
    const checkout = checkoutWith(scratch, 'large', scaled(100_000));
    const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
    const rows = await playMix(scratch, checkout, claudeLine(checkout), callMix(folder), LABEL, {
      mean: 0.8,
    });
    return [
      {
        work: `${LABEL}: a conversation's first hook; the first snapshot, in the background`,
        figure: `${seconds(checkout.startMs)}; ${seconds(checkout.snapshotMs)}`,
        target: '',
      },
      ...rows,
      {
        work: `${LABEL}: the hook server's memory`,
        figure: `${residentMegabytes(serverPid(checkout.options))} MB`,
        target: '',
      },
    ];
  });
}
