// Real processes run mixed commands in one workspace while they are killed, paused, robbed of the lock and
// lied to about the time. Some edit, record and undo in its project, on a disk that now and then fills up.
// Others call through the shim, while the hook server is killed, stopped and replaced under them.
// The seed fixes what is ordered; how the processes interleave is up to the kernel.
//   node test/faults/chaos.js [--operations 1000] [--seed 1]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { activeTogether, finalFaults, sessionsIn } from './chaos-checks.js';
import { bundleWorker, COMMANDS, commandClient, libraryClient } from './chaos-clients.js';
import {
  blobOf,
  makeProject,
  PROJECT_FILES,
  projectFaults,
  projectTexts,
  tornFiles,
} from './chaos-project.js';
import { installShim, killProcessesOf, SERVER_FATES, serverIn, shutdownFaults } from './chaos-server.js';

const WORKERS = 4;
const AGENTS = ['ann', 'bob', 'cy'];
const SERVED_AGENTS = ['dee', 'eli'];
const OPERATIONS_A_WORKSPACE = 250;
const HANG_MS = 150_000;
const HOUR = 3_600_000;
const CLOCK_JUMPS = [-48 * HOUR, -HOUR, -5000, 5000, HOUR, 48 * HOUR];
const WEIGHTS = {
  force: 5,
  write: 4,
  start: 2,
  ensure: 2,
  closeout: 2,
  pause: 2,
  resume: 3,
  next: 1,
  'closeout-archive': 1,
  archive: 1,
  merge: 1,
  restore: 1,
  fix: 1,
  claim: 1,
};
const MIX = Object.entries(WEIGHTS).flatMap(([operation, weight]) => Array(weight).fill(operation));
const CHANGES_MIX = ['edit', 'edit', 'script', 'script', 'undo-path', 'undo-change', 'undo-agent', 'prune'];
const SERVED_MIX = ['note', 'note', 'note', 'edit', 'script', 'forbidden'];
/** The honest answers to losing a race. Any other error is a violation. */
const REFUSALS = ['session-active', 'no-active-session', 'consent-void', 'conflict', 'not-found', 'usage'];

const { values } = parseArgs({
  options: { operations: { type: 'string', default: '1000' }, seed: { type: 'string', default: '1' } },
});
const [total, seed] = [Number(values.operations), Number(values.seed)];
if (!Number.isInteger(total) || total < 1 || !Number.isInteger(seed)) {
  console.error('--operations must be a positive whole number, and --seed a whole number.');
  process.exit(2);
}

let state = seed >>> 0;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}
const pick = (choices) => choices[Math.floor(random() * choices.length)];

const tally = {
  operations: 0,
  succeeded: 0,
  refused: 0,
  killed: 0,
  paused: 0,
  staleLocks: 0,
  clockJumps: 0,
  fullDisks: 0,
  undos: 0,
  servedCalls: 0,
  serverFaults: 0,
  scans: 0,
};
const violations = new Set();

/** Printed at once, so that a run which is stopped early has still said what it found. */
function violate(what) {
  if (!violations.has(what)) console.log(`VIOLATION (seed ${seed}) ${what}`);
  violations.add(what);
}

function describe({ root, name, operation, clockOffset, serverFate, signal = serverFate ?? 'no signal' }) {
  return `${path.basename(root)}: ${name} (${operation}, clock moved ${clockOffset} ms, ${signal})`;
}

function drawOrder(root, { mix, agent, served }) {
  const fate = random();
  const order = {
    root,
    operation: pick(mix),
    name: `op${++tally.operations}`,
    target: pick(sessionsIn(root).slice(-8)) ?? 'none',
    agent,
    files: [...new Set(PROJECT_FILES.map(() => pick(PROJECT_FILES)))],
    room: agent && random() < 0.15 ? Math.floor(random() * 16) : undefined,
    clockOffset: random() < 0.08 ? pick(CLOCK_JUMPS) : 0,
    signal: fate < 0.12 ? 'SIGKILL' : fate < 0.3 ? 'SIGSTOP' : undefined,
    delay: random(),
    pauseMs: random() < 0.03 ? 3000 : random() * 200,
    robsLock: random() < 0.95,
  };
  if (!served) return order;
  // These callers are left alone, so that every one of their calls must be judged and recorded.
  const serverFate = fate < 0.4 ? pick(Object.keys(SERVER_FATES)) : undefined;
  return { ...order, served, serverFate, room: undefined, clockOffset: 0, signal: undefined };
}

/** Makes the lock look abandoned, so that several waiters take it at once, whether or not its holder lives. */
function ageLock({ root, agent }) {
  const lock = agent ? '.git/session-guard/.changes/lock' : '.session-guard/state/commit.lock';
  try {
    fs.utimesSync(path.join(root, lock), 1, 1);
    tally.staleLocks++;
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
  }
}

async function interfere(child, order, answered, typicalMs) {
  if (await Promise.race([answered.then(() => true), sleep(order.delay * typicalMs)])) return;
  child.doomed = order.signal === 'SIGKILL';
  child.kill(order.signal);
  if (order.robsLock) ageLock(order);
  if (child.doomed) return;
  tally.paused++;
  await sleep(order.pauseMs);
  child.kill('SIGCONT');
}

async function disturbServer(order, answered, typicalMs) {
  const pid = serverIn(order.root);
  if (!pid || (await Promise.race([answered.then(() => true), sleep(order.delay * typicalMs)]))) return;
  tally.serverFaults++;
  await SERVER_FATES[order.serverFate](pid, order);
}

/** An undo does not try again by itself when the disk is full or it has lost the lock: it says so. */
function isHonest({ code, message }, { agent, room }) {
  if (REFUSALS.includes(code) || message.startsWith('Agents are still working')) return true;
  return (
    Boolean(agent) &&
    (/took over|changed under this prune/.test(message) || (room !== undefined && /ENOSPC/.test(message)))
  );
}

async function carryOut(client, order, promised) {
  const began = performance.now();
  if (order.agent) promised.writers.set(blobOf(order.name), `claude-${order.agent}`);
  const { child, answer } = await client.begin(order);
  const watchdog = setTimeout(() => {
    violate(`${describe(order)} hung`);
    child.kill('SIGKILL');
  }, HANG_MS);
  if (order.signal) await interfere(child, order, answer, client.typicalMs ?? 50);
  if (order.serverFate) await disturbServer(order, answer, client.typicalMs ?? 50);
  const { killed, error, opened, wrote, noted, undid } = await answer;
  clearTimeout(watchdog);
  // Signals are aimed by how long operations take here, so that they land inside them on any machine.
  if (!order.signal && !order.serverFate)
    client.typicalMs = 0.8 * (client.typicalMs ?? 50) + 0.2 * Math.min(performance.now() - began, 500);

  if (order.clockOffset) tally.clockJumps++;
  if (order.room !== undefined) tally.fullDisks++;
  if (order.served) tally.servedCalls++;
  if (noted) promised.noted.push(noted);
  if (undid) tally.undos++;
  tally[killed ? 'killed' : error ? 'refused' : 'succeeded']++;
  if (error && !isHonest(error, order)) violate(`${describe(order)} failed: ${error.message}`);
  if (opened) promised.opened.push(opened);
  if (wrote) promised.wrote.push(wrote);
  return error;
}

async function round(root, lanes, until) {
  const gitBefore = makeProject(root);
  installShim(root);
  const promised = { opened: [], wrote: [], noted: [], writers: new Map() };
  const watcher = setInterval(() => {
    tally.scans++;
    const active = activeTogether(root);
    if (active.length > 1) violate(`${path.basename(root)}: active together: ${active.join(', ')}`);
    for (const fault of tornFiles(root)) violate(`${path.basename(root)}: ${fault}`);
  }, 10);
  await Promise.all(
    lanes.map(async (lane) => {
      while (tally.operations < until) await carryOut(lane.client, drawOrder(root, lane), promised);
    }),
  );
  clearInterval(watcher);
  const { error } = await lanes
    .at(-1)
    .client.begin({ root, operation: 'ensure', name: 'last', clockOffset: 0 }).answer;
  if (error) violate(`${path.basename(root)} did not recover: ${error.message}`);
  const texts = projectTexts(root);
  const last = { root, operation: 'wreck-and-undo', name: 'last', agent: AGENTS[0], clockOffset: 0 };
  const undone = await (await lanes[0].client.begin(last)).answer;
  if (undone.error || projectTexts(root) !== texts)
    violate(`${path.basename(root)}: a last undo did not bring the files back: ${undone.error?.message}`);
  const left = await shutdownFaults(root);
  for (const fault of [...left, ...finalFaults(root, promised), ...projectFaults(root, gitBefore, promised)])
    violate(`${path.basename(root)}: ${fault}`);
}

const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-chaos-')));
const lanes = [
  ...AGENTS.map((agent) => ({ client: libraryClient(base), mix: CHANGES_MIX, agent })),
  ...SERVED_AGENTS.map((agent) => ({ client: libraryClient(base), mix: SERVED_MIX, agent, served: true })),
  ...Array.from({ length: WORKERS }, () => ({ client: libraryClient(base), mix: MIX })),
  { client: commandClient(base), mix: COMMANDS },
];
let root;
const stopAll = () => {
  if (root) killProcessesOf(root);
  for (const { client } of lanes) client.stop();
};
// A child that is paused when this process is interrupted would otherwise stay paused.
process.on('exit', stopAll);
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const began = performance.now();
await bundleWorker(base);
while (tally.operations < total) {
  root = path.join(base, `from-${tally.operations}`);
  await round(root, lanes, Math.min(total, tally.operations + OPERATIONS_A_WORKSPACE));
  console.error(`${tally.operations} of ${total} operations, ${violations.size} violations`);
}
stopAll();

const seconds = Math.round((performance.now() - began) / 1000);
console.log(JSON.stringify({ seed, ...tally, seconds, violations: violations.size }));
if (violations.size === 0) fs.rmSync(base, { recursive: true, force: true });
else console.error(`The workspaces are kept in ${base}`);
process.exitCode = violations.size === 0 ? 0 : 1;
