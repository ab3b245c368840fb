// Runs in Windows Node, which cannot use descriptors that it inherits from Linux. So this starts the programs that
// a file lists, with pipes of Wine's own, and replaces the file with their results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';

async function run({ argv: [program, ...args], input = '', cwd, env, verbatim }) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    windowsVerbatimArguments: verbatim,
  });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}

const file = process.argv[2];
const jobs = JSON.parse(fs.readFileSync(file, 'utf8'));
const results = await Promise.all(jobs.map((job) => run(job).catch((error) => ({ stderr: error.message }))));
fs.writeFileSync(file, JSON.stringify(results));
