// Windows Node and cmd, under Wine. Wine is not Windows: docs/reference/guarantees.md says what that leaves unknown.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { PACKAGE } from './scratch.js';

/** Wine shows the whole file system as drive Z. */
export function onWindows(file) {
  return `Z:${file.replaceAll('/', '\\')}`;
}

/** Gives the calling file a Wine prefix of its own. The result turns a scratch workspace into a Windows one. */
export function useWine() {
  const node = process.env.WINDOWS_NODE;
  if (!node) throw new Error('This test needs Windows Node: put the path of a node.exe in WINDOWS_NODE.');
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    WINEDEBUG: '-all',
    // Or Wine would offer to download Mono and Gecko.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
    NODE_SKIP_PLATFORM_CHECK: '1',
  };
  beforeAll(() => {
    env.HOME = fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-wine-'));
    env.WINEPREFIX = path.join(env.HOME, 'prefix');
    fs.mkdirSync(env.WINEPREFIX);
    // Keeps Wine's server up between calls, for longer than any pause in a test.
    execFileSync('wineserver', ['--persistent=60'], { env, stdio: 'ignore' });
    execFileSync('wine', ['wineboot', '--init'], { env, stdio: 'ignore' });
  });
  afterAll(() => {
    for (const order of ['--kill', '--wait']) spawnSync('wineserver', [order], { env, stdio: 'ignore' });
    fs.rmSync(env.HOME, { recursive: true, force: true });
  });
  return (box) => new WindowsBox(box, node, env);
}

class WindowsBox {
  constructor(box, node, wineEnv) {
    Object.assign(this, { box, nodeFile: node, wineEnv, root: onWindows(box.root), node: onWindows(node) });
  }

  /** Starts the jobs at once. Each is `{ argv, input, cwd, env, verbatim }`, and gives what `box.run` does. */
  together(jobs) {
    const { box } = this;
    const own = {
      PATH: `C:\\windows\\system32;${onWindows(path.dirname(this.nodeFile))}`,
      USERPROFILE: onWindows(box.home),
      TEMP: onWindows(box.env.TMPDIR),
    };
    const file = box.write(
      `${box.base}/jobs.json`,
      jobs.map((job) => ({ ...job, cwd: onWindows(box.path(job.cwd ?? '.')), env: { ...own, ...job.env } })),
    );
    const driver = onWindows(`${PACKAGE}/test/support/wine-driver.js`);
    execFileSync('wine', [this.nodeFile, driver, onWindows(file)], { env: this.wineEnv, stdio: 'ignore' });
    return box
      .readJson(file)
      .map((result) => Object.defineProperty(result, 'json', { get: () => JSON.parse(result.stdout) }));
  }

  run(argv, options) {
    return this.together([{ argv, ...options }])[0];
  }

  cliArgv(args) {
    return [this.node, onWindows(`${PACKAGE}/bin/session-guard.cjs`), ...args];
  }

  cli(args, options) {
    return this.run(this.cliArgv(args), options);
  }
}
