import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { init } from '../../src/index.js';
import { serverOf, startingFile } from '../../src/server/control.js';
import { endpointFile, readEndpoint } from '../../src/server/endpoint.js';
import { startTimeOf } from '../../src/server/process-identity.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

export const REMOVAL = { command: 'rm -rf sessions' };
export const REFUSED = { permissionDecision: 'deny' };

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
export const exitOf = (pid) => eventually(() => expect(startTimeOf(pid)).toBeUndefined());

/** A wired workspace with a session. `ownProcesses()` counts the hooks that ran in a Node process of their own. */
export async function served({ hosts = [], ...options } = {}) {
  const box = scratch({ git: true, server: true, ...options });
  await init(box.guard(), { hosts: ['claude', ...hosts] });
  const id = await box.start();
  const starts = box.write('../node-starts', '');
  const node = box.write(
    '../counting-node',
    `#!/bin/sh\nprintf . >>'${starts}'\nexec '${process.execPath}' "$@"\n`,
  );
  fs.chmodSync(node, 0o755);
  const usePackage = (folder) =>
    box.write('.session-guard/state/runtime', `${node}\n${folder}/dist/hook.cjs\n`);
  usePackage(PACKAGE);

  const line = box.readJson('.claude/settings.json').hooks.PreToolUse[0].hooks[0].command;
  const agent = ({ shell = ['sh', '-c', line], ...identity } = {}) =>
    claudeAgent(box, {
      ...identity,
      async send(input, env) {
        const { code, stdout, stderr } = await box.run(shell[0], shell.slice(1), {
          input,
          env,
          cwd: identity.cwd,
        });
        expect([code, stderr]).toEqual([0, '']);
        return stdout;
      },
    });
  const file = () => endpointFile(box.root, box.env);
  const pid = () => eventually(() => serverOf(box.root, box.env).pid);
  return {
    box,
    id,
    line,
    agent,
    pid,
    usePackage,
    endpointFile: file,
    endpoint: () => readEndpoint(file()),
    ownProcesses: () => box.read(starts).length,

    /** Starts a conversation, whose hook starts the server. */
    async warm() {
      await agent().event('SessionStart');
      return pid();
    },

    /** Starts a server that `arm(n)` interrupts just before its nth write to disk. See interrupt.cjs. */
    async interruptible(signal = '', folder = PACKAGE) {
      const [armed, program] = [`${box.base}/armed`, `${folder}/dist/server.cjs`];
      for (const old of [armed, `${armed}.reached`, file()]) fs.rmSync(old, { force: true });
      fs.mkdirSync(path.dirname(file()), { recursive: true, mode: 0o700 });
      fs.writeFileSync(startingFile(file()), '', { mode: 0o600 });
      const settings = JSON.stringify({ folder: box.root, endpointFile: file(), packageFiles: [program] });
      const args = ['--require', `${PACKAGE}/test/server/interrupt.cjs`, program, settings];
      const { child, done } = box.spawn(process.execPath, args, { env: { ARMED: armed, INTERRUPT: signal } });
      expect(await pid()).toBe(child.pid);
      return {
        child,
        done,
        arm: (write = 1) => fs.writeFileSync(armed, String(write)),
        isReached: () => fs.existsSync(`${armed}.reached`),
        reached: () => eventually(() => fs.statSync(`${armed}.reached`)),
        release: () => fs.rmSync(armed),
      };
    },
  };
}

/** The servers of this scratch folder that are running, whatever their endpoint files say. */
export function runningServers({ base }) {
  const listing = execFileSync('ps', ['axww', '-o', 'pid=', '-o', 'command='], { encoding: 'utf8' });
  const lines = listing
    .split('\n')
    .filter((line) => line.includes('server.cjs') && line.includes(`${base}/`));
  return lines.map((line) => Number.parseInt(line, 10));
}
