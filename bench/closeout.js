// Closeout of a very large session, and recovery from a killed lock holder. Run `npm run build` first.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CLI, scaled } from './support/measure.js';

const MEGABYTE = 1024 * 1024;
const ARTIFACTS = scaled(10_000);
const REPORT_PEAK =
  "process.on('exit', () => require('node:fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)));";
// Stops at the commit of its intent, with the lock held and the work still to do.
const HANG_IN_COMMIT = `const fs = require('node:fs');
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (!to.endsWith('intent.json')) return;
  fs.writeSync(1, 'holding');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000);
};`;

function commandLine(root, args, preload = '') {
  fs.writeFileSync(path.join(root, 'preload.cjs'), preload);
  const options = { cwd: root, env: { HOME: root, PATH: '/usr/bin:/bin' }, encoding: 'utf8' };
  return [process.execPath, ['--require', './preload.cjs', CLI, ...args, '--json', '-C', root], options];
}

function timed(root, args, preload) {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(...commandLine(root, args, preload));
  if (status !== 0) throw new Error(`${args[0]} failed: ${stdout}${stderr}`);
  return { seconds: (performance.now() - began) / 1000, json: JSON.parse(stdout), stderr };
}

/** Half of the bytes are in one file, so that memory can depend on neither the count nor the size. */
function largeCloseout(root) {
  const artifacts = path.join(timed(root, ['start', 'large']).json.session.path, 'artifacts');
  const block = randomBytes(MEGABYTE);
  for (let count = 0; count < scaled(512); count++)
    fs.appendFileSync(path.join(artifacts, 'large.bin'), block);
  const small = block.subarray(0, Math.ceil((512 * MEGABYTE) / 9999));
  for (let count = 1; count < ARTIFACTS; count++)
    fs.writeFileSync(path.join(artifacts, 'code', `${count}.bin`), small);

  const { seconds, json } = timed(root, ['closeout'], REPORT_PEAK);
  const stored = JSON.parse(fs.readFileSync(json.backup, 'utf8')).artifacts.length;
  const peak = Number(fs.readFileSync(path.join(root, 'peak'), 'utf8')) / 1024;
  return {
    work: 'closeout of 1 GB in 10,000 artifacts, peak memory',
    figure: `${peak.toFixed(0)} MB, in ${seconds.toFixed(1)} s`,
    target: 'under 200 MB',
    met: peak < 200 && stored === ARTIFACTS,
  };
}

async function afterKilledHolder(root) {
  const holder = spawn(...commandLine(root, ['start', 'killed'], HANG_IN_COMMIT));
  await once(holder.stdout, 'data');
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  const { seconds, stderr } = timed(root, ['ensure']);
  return {
    work: 'the next command after a lock holder is killed',
    figure: `${seconds.toFixed(1)} s`,
    target: 'within 5 s, saying what it waits for',
    met: seconds < 5 && stderr.includes('Waiting for the workspace lock'),
  };
}

export async function run() {
  const rows = [];
  for (const measure of [afterKilledHolder, largeCloseout]) {
    const root = fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-bench-'));
    try {
      rows.push(await measure(root));
    } finally {
      fs.rmSync(root, { recursive: true, force: true });
    }
  }
  return rows;
}
