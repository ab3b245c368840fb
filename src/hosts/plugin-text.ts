/**
 * The start of a plugin for a client that loads JavaScript in place of running hook lines. It defines
 * `runHook(payload)`, which gives a promise of the guard's answer as text.
 */
export function runHookText(hookLine: string): string {
  return `import { spawn } from 'node:child_process';

const HOOK_LINE = ${JSON.stringify(hookLine)};
const TIMEOUT_MS = 30000;

function runHook(payload) {
  return new Promise((resolve, reject) => {
    const text = JSON.stringify(payload);
    const child = spawn('sh', ['-c', HOOK_LINE], { cwd: payload.cwd, stdio: ['pipe', 'pipe', 'ignore'] });
    const chunks = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error('it did not answer in time'));
    }, TIMEOUT_MS);
    child.on('error', reject).on('close', () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks).toString());
    });
    child.stdout.on('data', (chunk) => chunks.push(chunk));
    child.stdin.on('error', () => {}).end(text);
  });
}
`;
}
