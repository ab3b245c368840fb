// npm run bench [-- <suite>… <folder>] prints a Markdown table, and exits 1 if a target is missed.
// The folder, named by a path with a slash in it, is a repository for the suite `real-history`. Or it holds dialogues
// for `recall`, or calls.jsonl for those that play a mix of calls. BENCH_SCALE=0.01 tries a suite at a small size.
import { once } from 'node:events';
import os from 'node:os';
import { Worker } from 'node:worker_threads';
import { SCALE } from './support/measure.js';

const TIMED = [
  'hooks',
  'calls',
  'changes',
  'commits',
  'large-checkout',
  'long-history',
  'retention',
  'commands',
  'operations',
  'history',
  'briefing',
  'recall',
  'acp',
  'closeout',
  'report',
];
/** These count files and megabytes, which other load does not change. They take longest, and run last, side by side. */
const UNTIMED = ['real-history', 'endurance'];
const SUITES = [...TIMED, ...UNTIMED];

const folder = process.argv.slice(2).find((word) => word.includes('/'));
const named = process.argv.slice(2).filter((word) => word !== folder);
const wanted = named.length > 0 ? named : SUITES;
const unknown = wanted.find((name) => !SUITES.includes(name));
if (unknown) {
  console.error(`"${unknown}" is not a suite. Known: ${SUITES.join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${os.type()}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}\n`,
);
if (SCALE !== 1) console.log(`Sizes are ${SCALE} times those that the rows name.\n`);
console.log('| work | figure | target |\n|---|---|---|');
for (const name of wanted.filter((name) => TIMED.includes(name))) await report(name, runHere);
await Promise.all(wanted.filter((name) => UNTIMED.includes(name)).map((name) => report(name, runInThread)));

async function report(name, run) {
  const began = performance.now();
  for (const { work, figure, target, met } of await run(new URL(`${name}.js`, import.meta.url).href)) {
    console.log(`| ${work} | ${figure} | ${target}${met === false ? ', **missed**' : ''} |`);
    if (met === false) process.exitCode = 1;
  }
  console.error(`${name} took ${Math.round((performance.now() - began) / 1000)} s.`);
}

async function runHere(suite) {
  return (await import(suite)).run({ folder });
}

async function runInThread(suite) {
  const worker = new Worker(new URL('support/suite-thread.js', import.meta.url), {
    workerData: { suite, folder },
  });
  const [rows] = await once(worker, 'message');
  return rows;
}
