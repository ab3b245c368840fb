// The two kinds of process that chaos drives. `begin(order)` gives the child, and a promise of its answer.
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const PRELOAD = ['--require', here('chaos-clock.cjs')];
const environmentIn = (base) => ({ HOME: base, PATH: '/usr/bin:/bin' });
const workerFile = (base) => path.join(base, 'worker.cjs');

/** One file, so that a killed worker is soon replaced. */
export function bundleWorker(base) {
  return build({
    entryPoints: [here('chaos-worker.js')],
    outfile: workerFile(base),
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['execa'],
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
    logLevel: 'error',
  });
}

export function libraryClient(base) {
  let child;
  return {
    async begin(order) {
      if (!child || child.doomed || !child.connected) {
        child = fork(workerFile(base), { execArgv: PRELOAD, env: environmentIn(base) });
        await once(child, 'message');
      }
      const worker = child;
      const answer = new Promise((resolve) => {
        const died = (code, signal) =>
          resolve(signal ? { killed: true } : { error: { message: `exit ${code}` } });
        worker.once('exit', died).once('message', (message) => {
          worker.off('exit', died);
          resolve(message);
        });
      });
      worker.send(order);
      return { child: worker, answer };
    },
    stop: () => child?.kill('SIGKILL'),
  };
}

const COMMAND_LINES = {
  start: ({ name }) => ['start', name],
  ensure: ({ name }) => ['ensure', name],
  closeout: () => ['closeout'],
  'closeout-archive': () => ['closeout', '--archive'],
  pause: () => ['pause'],
  resume: ({ target }) => ['resume', target],
  archive: () => ['archive'],
  fix: () => ['doctor', '--fix'],
  claim: ({ name }) => ['claim', name],
  status: () => ['status'],
};

export const COMMANDS = Object.keys(COMMAND_LINES);

export function commandClient(base) {
  let child;
  return {
    begin(order) {
      const args = [
        here('../../bin/session-guard.cjs'),
        ...COMMAND_LINES[order.operation](order),
        '--json',
        '-C',
        order.root,
      ];
      const env = { ...environmentIn(base), CHAOS_CLOCK_OFFSET: String(order.clockOffset) };
      child = spawn(process.execPath, [...PRELOAD, ...args], { env, stdio: ['ignore', 'pipe', 'ignore'] });
      let printed = '';
      child.stdout.setEncoding('utf8').on('data', (text) => {
        printed += text;
      });
      const answer = once(child, 'close').then(([code, signal]) => {
        if (signal) return { killed: true };
        if (printed === '') return { error: { message: `exit ${code}, with nothing printed` } };
        const { error, created, session } = JSON.parse(printed);
        return { error, opened: created ? session.session_id : undefined };
      });
      return { child, answer };
    },
    stop: () => child?.kill('SIGKILL'),
  };
}
