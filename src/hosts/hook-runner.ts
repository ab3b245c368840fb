// How a plugin that runs inside its client reaches the guard. It is bundled into the file that `init` writes, which
// must load in a clone that lacks this package, so it needs only built-in modules.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { forward } from '../server/client.js';
import { servedFolder } from '../server/endpoint.js';
import { USER_DIR } from '../workspace/layout.js';

// `init` puts these before the bundled code.
declare const HOOK_LINE: string;
declare const WINDOWS_SCRIPT: string;
declare const TOOLS_BEFORE: string[];
declare const TOOLS_AFTER: string[];

const TIMEOUT_MS = 30_000;

/** What `pluginAnswer` prints. */
export interface PluginAnswer {
  refuse?: string;
  args?: Record<string, unknown>;
  context?: string;
  env?: Record<string, string>;
}

type Payload = { cwd: string } & Record<string, unknown>;
type Warn = (message: string) => void;

export const isJudgedTool = (name: string): boolean => TOOLS_BEFORE.includes(name);
export const isChangingTool = (name: string): boolean => TOOLS_AFTER.includes(name);

/**
 * Gives a function that asks the guard and never rejects, since a client takes an exception for a refusal.
 * What the person should know goes to `warn`, once.
 */
export function connectToGuard(host: string): (payload: Payload, warn: Warn) => Promise<PluginAnswer> {
  const warned = new Set<string>();
  function warnOnce(warn: Warn, message: string): void {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  }
  return async (payload, warn) => {
    try {
      const { systemMessage, ...answer } = JSON.parse((await runHook(host, payload)).trim() || '{}');
      if (systemMessage) warnOnce(warn, systemMessage);
      return answer;
    } catch (error) {
      warnOnce(warn, `session-guard is not guarding this conversation: ${(error as Error).message}`);
      return {};
    }
  };
}

/** Gives the guard's answer as text, and rejects if the guard cannot be reached. */
async function runHook(host: string, payload: Payload): Promise<string> {
  const call = { host, payload: JSON.stringify(payload), cwd: payload.cwd, env: process.env };
  const forwarded = await forward(servedFolder(call.cwd) ?? join(homedir(), USER_DIR), call);
  return 'answer' in forwarded ? forwarded.answer : runHookLine(call.payload, call.cwd, forwarded.attempt);
}

/** Runs the hook in its own process, which also starts a server for the calls to come. */
function runHookLine(text: string, cwd: string, attempt: string): Promise<string> {
  const [program, ...args] = hookCommand();
  const env = { ...process.env, SESSION_GUARD_ATTEMPT: attempt };
  const limits = { timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: Infinity } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { cwd, env, windowsHide: true, ...limits }, (error, stdout) => {
      if (!error) resolve(stdout);
      else if (error.killed) reject(new Error('it did not answer in time'));
      else if (typeof error.code === 'string') reject(error);
      else reject(new Error('its hook script is missing or broken. Run session-guard init.'));
    });
    child.stdin?.on('error', () => {}).end(text);
  });
}

/** Node is named in full, since Windows looks for a program in the workspace first. */
function hookCommand(): [string, ...string[]] {
  if (process.platform !== 'win32') return ['sh', '-c', HOOK_LINE];
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const node = folders.map((folder) => join(folder, 'node.exe')).find((file) => existsSync(file));
  if (!node) throw new Error('Node is not on the PATH');
  return [node, '-e', WINDOWS_SCRIPT];
}
