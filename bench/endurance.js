// The hook server's memory after many calls. They come through pi's extension, which starts no process for them.
import { callMix } from './call-mix.js';
import { serverPid } from './caller.js';
import { checkoutWith } from './checkout.js';
import { piExtension } from './clients.js';
import { execute, inScratch } from './measure.js';
import { playCall } from './play-mix.js';

const CALLS = Number(process.env.BENCH_CALLS ?? 100_000);
const MOST_MEGABYTES = 150;
const CALLS_PER_SAMPLE = 1000;

const megabytesOf = (pid) =>
  Math.round((Number(execute('ps', ['-o', 'rss=', '-p', String(pid)])) * 1024) / 1e6);

export function run({ folder }) {
  return inScratch(async (scratch) => {
    const checkout = checkoutWith(scratch, 'endurance', 2000);
    const [calls, client, pid] = [callMix(folder), await piExtension(checkout), serverPid(checkout.options)];
    const samples = [];
    for (let count = 1; count <= CALLS; count++) {
      await playCall(checkout, client, calls[count % calls.length]);
      // This fails if the server has been replaced, which would hide a leak.
      if (count % CALLS_PER_SAMPLE === 0) samples.push(megabytesOf(pid));
    }
    const most = Math.max(...samples);
    return [
      {
        work: `the hook server's memory over ${CALLS.toLocaleString('en')} calls: at first; at the end; at most`,
        figure: `${samples[0]} MB; ${samples.at(-1)} MB; ${most} MB`,
        target: `< ${MOST_MEGABYTES} MB`,
        met: most < MOST_MEGABYTES,
      },
    ];
  });
}
