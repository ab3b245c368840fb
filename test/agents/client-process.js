// A stand-in for an agent client, run as a process of its own: it reads one job a line, runs it as its
// child, and prints the outcome. Hooks and commands thus get the ancestry that a real client gives them.
import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';

for await (const line of createInterface({ input: process.stdin })) {
  const { argv, env, input = '' } = JSON.parse(line);
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), { env, input, encoding: 'utf8' });
  console.log(JSON.stringify({ code: status, stdout, stderr }));
}
