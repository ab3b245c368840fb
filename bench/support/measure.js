import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = `${PACKAGE}bin/session-guard.cjs`;
/** Below 1, it shrinks every suite's sizes and rounds, to try the suite out. */
export const SCALE = Number(process.env.BENCH_SCALE ?? 1);
export const scaled = (size, least = 1) => Math.max(least, Math.round(size * SCALE));
const WARM_UP = scaled(3);

/** Runs `use` with a scratch folder, a scratch HOME and an environment built from nothing. */
export async function inScratch(use) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-bench-')));
  const env = { HOME: `${base}/home`, TMPDIR: base, PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin` };
  fs.mkdirSync(env.HOME);
  try {
    return await use({ base, env });
  } finally {
    // A hook server exits when its endpoint file is gone.
    fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function execute(program, args, options) {
  const ran = spawnSync(program, args, { maxBuffer: 1 << 28, ...options });
  if (ran.status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${ran.error ?? ran.stderr}`);
  // Enough to check the answer by, without timing the decoding of megabytes.
  return ran.stdout.toString('utf8', 0, 10_000);
}

export function cli(args, options) {
  return execute(process.execPath, [CLI, ...args], options);
}

/** The most memory that a command of the CLI held, in megabytes. */
export function peakMegabytes(args, options) {
  const [probe, result] = ['peak.cjs', 'peak'].map((name) => path.join(options.env.HOME, name));
  const save = `require('node:fs').writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS))`;
  fs.writeFileSync(probe, `process.on('exit', () => ${save});`);
  // A process inherits its parent's peak through exec, so a shell goes between them.
  execute('sh', ['-c', '"$@" >/dev/null; exit', 'sh', process.execPath, '-r', probe, CLI, ...args], options);
  return Math.round((Number(fs.readFileSync(result, 'utf8')) * 1024) / 1e6);
}

export function residentMegabytes(pid) {
  return Math.round((Number(execute('ps', ['-o', 'rss=', '-p', String(pid)])) * 1024) / 1e6);
}

export function emptyNode({ base, env }) {
  fs.writeFileSync(`${base}/empty.cjs`, '');
  return { run: () => execute(process.execPath, [`${base}/empty.cjs`], { env }) };
}

/**
 * The median milliseconds of each case. Cases take turns, so that a busy moment hits all alike. `prepare`
 * is not timed, and `expect` keeps a case honest: output that does not match stops the run.
 */
export function interleave(cases, rounds = 31) {
  const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = -WARM_UP; round < scaled(rounds); round++) {
    for (const [name, { prepare, run, expect }] of Object.entries(cases)) {
      const prepared = prepare?.(round + WARM_UP);
      const began = performance.now();
      const output = run(prepared);
      if (round >= 0) times[name].push(performance.now() - began);
      if (expect && !expect.test(output)) throw new Error(`"${name}" printed: ${output.slice(0, 500)}`);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, quantile(values, 0.5)]));
}

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export function ratioRow(work, ms, baselineMs, baseline, most) {
  const ratio = ms / baselineMs;
  const figure = `${ratio.toFixed(2)} × ${baseline} (${ms.toFixed(1)} ms)`;
  return { work, figure, target: most ? `≤ ${most} ×` : '', met: most ? ratio <= most : undefined };
}

/** A workspace with this many finished sessions. */
export function workspaceWith({ base }, name, sessions) {
  const root = `${base}/${name}`;
  fs.mkdirSync(`${root}/src`, { recursive: true });
  fs.writeFileSync(`${root}/src/app.ts`, 'export {};\n');
  for (let index = 0; index < sessions; index++) {
    const created = new Date(Date.UTC(2024, 0, 1) + index * 3_600_000).toISOString();
    const id = `session-${created.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-task-${index}`;
    const metadata = {
      session_id: id,
      topic: `task ${index}`,
      status: 'completed',
      created_at: created,
      format: 1,
    };
    fs.mkdirSync(`${root}/sessions/${id}/artifacts`, { recursive: true });
    fs.writeFileSync(
      `${root}/sessions/${id}/metadata.json`,
      JSON.stringify({ ...metadata, completed_at: created }, null, 2),
    );
  }
  return root;
}
