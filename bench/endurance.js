// The hook server's memory after many calls. They come through pi's extension, which starts no process for them.
import { spawnSync } from 'node:child_process';
import { callMix } from './call-mix.js';
import { serverOf } from './caller.js';
import { checkoutWith } from './checkout.js';
import { piExtension } from './clients.js';
import { inScratch } from './measure.js';
import { playCall } from './play-mix.js';

const CALLS = Number(process.env.BENCH_CALLS ?? 100_000);
const MOST_MEGABYTES = 150;
const CALLS_PER_SAMPLE = 250;

/** Zero if the process has gone. */
function megabytesOf(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' });
  return Math.round((Number(stdout) * 1024) / 1e6);
}

export function run({ folder }) {
  return inScratch(async (scratch) => {
    const checkout = checkoutWith(scratch, 'endurance', 2000);
    const [calls, client] = [callMix(folder), await piExtension(checkout)];
    const [samples, servers] = [[], new Set()];
    for (let count = 1; count <= CALLS; count++) {
      await playCall(checkout, client, calls[count % calls.length]);
      if (count % CALLS_PER_SAMPLE !== 0) continue;
      const server = serverOf(checkout.options);
      // A server that has grown makes way for another, and there is none until the next call.
      const megabytes = server && megabytesOf(server.pid);
      if (!megabytes) continue;
      servers.add(server.pid);
      samples.push(megabytes);
    }
    const most = Math.max(...samples);
    return [
      {
        work: `the hook server's memory over ${CALLS.toLocaleString('en')} calls: at first; at the end; at most`,
        figure: `${samples[0]} MB; ${samples.at(-1)} MB; ${most} MB (servers used: ${servers.size})`,
        target: `< ${MOST_MEGABYTES} MB`,
        met: most < MOST_MEGABYTES,
      },
    ];
  });
}
