// What the ACP proxy adds to a message, and whether its memory stays flat. Needs a build, and 1 GB of disk.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { CLI, SCALE, scaled } from './support/measure.js';

const SELF = fileURLToPath(import.meta.url);
const ROUNDS = scaled(3000, 400);
const WARM_UP = 300;
const MEGABYTE = 1024 * 1024;
const FLOOD_MEGABYTES = scaled(1024, 32);
/** Flat means that the peak of the second half is within this of the peak of the first. */
const FLAT = 1.1;

const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const chunk = (text) =>
  line({
    method: 'session/update',
    params: {
      sessionId: 's',
      update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
    },
  });
const PROMPT = line({
  id: 1,
  method: 'session/prompt',
  params: { sessionId: 's', prompt: [{ type: 'text', text: 'go' }] },
});
const NUDGE = line({ method: '_bench/next', params: { sessionId: 's' } });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const AGENTS = {
  /** One chunk for each line that it hears. */
  async echo() {
    for await (const _ of process.stdin) process.stdout.write(chunk('a few words of a reply '));
  },
  async flood() {
    await once(process.stdin, 'data');
    const block = chunk('word '.repeat(200)).repeat(64);
    for (let sent = 0; sent < FLOOD_MEGABYTES * MEGABYTE; sent += block.length) {
      if (!process.stdout.write(block)) await once(process.stdout, 'drain');
    }
    process.stdout.write(line({ id: 1, result: { stopReason: 'end_turn' } }));
    process.stdin.destroy();
  },
};

function launch(place, agent, proxied) {
  const proxy = proxied ? [CLI, 'acp', '--', process.execPath] : [];
  return spawn(process.execPath, [...proxy, SELF, agent], { ...place, stdio: ['pipe', 'pipe', 'inherit'] });
}

async function roundTrip(child, text) {
  const began = performance.now();
  child.stdin.write(text);
  await once(child.stdout, 'data');
  return performance.now() - began;
}

/** In mid-turn, with every chunk journalled. A round trip is two messages, and is interleaved with a direct one. */
async function latency(place) {
  const children = [launch(place, 'echo', false), launch(place, 'echo', true)];
  const times = [[], []];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const [index, child] of children.entries())
      times[index].push(await roundTrip(child, round ? NUDGE : PROMPT));
  }
  for (const child of children) child.stdin.end();
  await Promise.all(children.map((child) => once(child, 'close')));
  const [direct, proxied] = times.map((series) => median(series.slice(WARM_UP)));
  const added = (proxied - direct) / 2;
  return {
    work: 'ACP proxy: added to a message, at the median',
    figure: `${added.toFixed(3)} ms`,
    target: '≤ 1 ms',
    met: added <= 1,
  };
}

function residentMegabytes(pid) {
  const kilobytes =
    process.platform === 'linux'
      ? /VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]
      : execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' });
  return Number(kilobytes) / 1024;
}

/** One journalled turn of 1 GB. The client stops reading for a while, which only back-pressure survives. */
async function memory(place) {
  const proxy = launch(place, 'flood', true);
  const closed = once(proxy, 'close');
  proxy.stdin.write(PROMPT);
  const samples = [];
  const step = 8;
  let received = 0;
  for await (const bytes of proxy.stdout) {
    received += bytes.length;
    const due = (samples.length + 1) * step;
    if (received < due * MEGABYTE || due >= FLOOD_MEGABYTES) continue;
    if (due === (FLOOD_MEGABYTES * 3) / 4) await sleep(2000);
    samples.push(residentMegabytes(proxy.pid));
  }
  const [code] = await closed;
  if (code !== 0 || received < FLOOD_MEGABYTES * MEGABYTE)
    throw new Error(`The proxy ended with ${code} after ${received} bytes.`);
  const half = samples.length >> 1;
  const [early, late] = [samples.slice(0, half), samples.slice(half)].map((part) => Math.max(...part));
  return {
    work: 'ACP proxy: peak memory over 1 GB, second half against first',
    figure: `${(late / early).toFixed(2)} × (${late.toFixed(0)} MB, ${early.toFixed(0)} MB)`,
    target: `flat (≤ ${FLAT} ×)`,
    met: late <= early * FLAT,
  };
}

export async function run() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-bench-'));
  const place = { cwd: folder, env: { HOME: folder, PATH: '/usr/bin:/bin', BENCH_SCALE: String(SCALE) } };
  try {
    execFileSync(process.execPath, [CLI, '-C', folder, 'start', 'bench'], place);
    return [await latency(place), await memory(place)];
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

// This file is also the agent behind the proxy.
if (process.argv[1] === SELF) await AGENTS[process.argv[2]]();
