/**
 * The source of `runHook(payload)`, for a plugin that runs inside its client. That gives the guard's answer as text,
 * and rejects if the guard cannot be reached. It imports only built-in modules, so it loads in any clone.
 */
export function hookRunnerText(hookLine: string, nodeScript = ''): string {
  return `import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

const HOOK_LINE = ${JSON.stringify(hookLine)};
const WINDOWS_SCRIPT = ${JSON.stringify(nodeScript)};
const TIMEOUT_MS = 30000;

// Node is named in full, since Windows looks for a program in the workspace first.
function hookCommand() {
  if (process.platform !== 'win32') return ['sh', '-c', HOOK_LINE];
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const node = folders.map((folder) => join(folder, 'node.exe')).find((file) => existsSync(file));
  if (!node) throw new Error('Node is not on the PATH');
  return [node, '-e', WINDOWS_SCRIPT];
}

function runHook(payload) {
  return new Promise((resolve, reject) => {
    const text = JSON.stringify(payload);
    const [program, ...args] = hookCommand();
    const child = spawn(program, args, { cwd: payload.cwd, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
    const chunks = [];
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
`;
}
