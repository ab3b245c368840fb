// One hook server's memory over many calls. They come through pi's extension, which starts no process for them.
import { callMix } from './support/call-mix.js';
import { serverPid } from './support/caller.js';
import { checkoutWith } from './support/checkout.js';
import { piExtension } from './support/clients.js';
import { inScratch, residentMegabytes, scaled } from './support/measure.js';
import { playCall } from './support/play-mix.js';

const CALLS = scaled(100_000, 200);
const MAX_MEGABYTES = 150;
/** As when a model makes several calls in one reply. The server then never waits for its caller. */
const CALLS_AT_ONCE = 4;
const CALLS_PER_SAMPLE = 100;
const CALLS_PER_COMMIT = 1000;

export function run({ folder }) {
  return inScratch(async (scratch) => {
    const checkout = checkoutWith(scratch, 'endurance', 2000);
    const [calls, client, pid] = [callMix(folder), await piExtension(checkout), serverPid(checkout.options)];
    const samples = [];
    let count = 0;
    const playUntil = async (last) => {
      while (count < last) await playCall(checkout, client, calls[count++ % calls.length]);
    };
    for (let last = CALLS_PER_SAMPLE; last <= CALLS; last += CALLS_PER_SAMPLE) {
      await Promise.all(Array.from({ length: CALLS_AT_ONCE }, () => playUntil(last)));
      if (last % CALLS_PER_COMMIT === 0) checkout.commitAll();
      // This fails if the server has gone, so one process takes all the calls.
      samples.push(residentMegabytes(pid));
    }
    const most = Math.max(...samples);
    return [
      {
        work: `the hook server's memory over ${CALLS.toLocaleString('en')} calls: after a tenth; half; all; at most`,
        figure: [samples[Math.floor(samples.length / 10)], samples[samples.length >> 1], samples.at(-1), most]
          .map((megabytes) => `${megabytes} MB`)
          .join('; '),
        target: `< ${MAX_MEGABYTES} MB`,
        met: most < MAX_MEGABYTES,
      },
    ];
  });
}
