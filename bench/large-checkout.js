// The mix of tool calls in a checkout of 100,000 files, with what scripts change recorded too.
import { callMix } from './call-mix.js';
import { checkoutWith } from './checkout.js';
import { claudeLine } from './clients.js';
import { inScratch } from './measure.js';
import { playMix } from './play-mix.js';

const LABEL = '100,000 files';

export function run({ folder }) {
  return inScratch(async (scratch) => {
    const checkout = checkoutWith(scratch, 'large', 100_000);
    return [
      {
        work: `${LABEL}: a conversation's first hook`,
        figure: `${(checkout.startMs / 1000).toFixed(1)} s`,
        target: '',
      },
      ...(await playMix(scratch, checkout, claudeLine(checkout), callMix(folder), LABEL, { mean: 0.8 })),
    ];
  });
}
