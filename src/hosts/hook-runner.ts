// How a plugin that runs inside its client reaches the guard. It is bundled into the file that `init` writes, which
// must load in a clone that lacks this package, so it needs only built-in modules.
import { spawn } from 'node:child_process';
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

export const isJudgedTool = (name: string): boolean => TOOLS_BEFORE.includes(name);
export const isChangingTool = (name: string): boolean => TOOLS_AFTER.includes(name);

/** Never rejects, since a client takes an exception for a refusal. What the person should know goes to `warn`. */
export async function askGuard(
  host: string,
  payload: Payload,
  warn: (message: string) => void,
): Promise<PluginAnswer> {
  try {
    const { systemMessage, ...answer } = JSON.parse((await runHook(host, payload)).trim() || '{}');
    if (systemMessage) warn(systemMessage);
    return answer;
  } catch (error) {
    warn(`session-guard is not guarding this conversation: ${(error as Error).message}`);
    return {};
  }
}

/** Gives the guard's answer as text, and rejects if the guard cannot be reached. */
async function runHook(host: string, payload: Payload): Promise<string> {
  const call = { host, payload: JSON.stringify(payload), cwd: payload.cwd, env: process.env };
  const forwarded = await forward(servedFolder(call.cwd) ?? join(homedir(), USER_DIR), call);
  return 'answer' in forwarded ? forwarded.answer : runHookLine(call.payload, call.cwd, forwarded.attempt);
}

/** Runs the hook in its own process, which also starts a server for the calls to come. */
function runHookLine(text: string, cwd: string, attempt: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const [program, ...args] = hookCommand();
    const child = spawn(program, args, {
      cwd,
      env: { ...process.env, SESSION_GUARD_ATTEMPT: attempt },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    const chunks: Buffer[] = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error('it did not answer in time'));
    }, TIMEOUT_MS);
    child.on('error', reject).on('close', (code) => {
      clearTimeout(timer);
      if (code) reject(new Error('its hook script is missing or broken. Run session-guard init.'));
      else resolve(Buffer.concat(chunks).toString());
    });
    child.stdout.on('data', (chunk) => chunks.push(chunk));
    child.stdin.on('error', () => {}).end(text);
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
