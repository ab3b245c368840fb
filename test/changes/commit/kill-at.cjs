// Preloaded into the CLI: kills it just before its nth change to a file or run of git, counted from the commit's lock.
const childProcess = require('node:child_process');
const fs = require('node:fs');

let [count, isLocked] = [0, false];
const steps = [
  [childProcess, 'spawnSync'],
  ...['writeFileSync', 'renameSync', 'linkSync', 'symlinkSync', 'unlinkSync', 'rmSync'].map((name) => [
    fs,
    name,
  ]),
];
for (const [owner, name] of steps) {
  const real = owner[name];
  owner[name] = (...args) => {
    if (isLocked && ++count === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
    isLocked ||= String(args[0]).endsWith('/commit/lock');
    if (process.env.KILL_BEFORE && args[1]?.includes?.(process.env.KILL_BEFORE))
      process.kill(process.pid, process.env.KILL_WITH ?? 'SIGKILL');
    return real(...args);
  };
}
