// Preloaded into the CLI: kills it just before its nth change to a file under KILL_UNDER, or write to an open one.
const fs = require('node:fs');

let count = 0;
const opened = new Set();
const CHANGES = ['mkdir', 'writeFile', 'write', 'rename', 'link', 'unlink', 'rm', 'fsync'];

const isWatched = (target) => opened.has(target) || String(target).startsWith(process.env.KILL_UNDER);
const { openSync } = fs;
fs.openSync = (file, ...rest) => {
  const descriptor = openSync(file, ...rest);
  if (isWatched(file)) opened.add(descriptor);
  else opened.delete(descriptor);
  return descriptor;
};
for (const name of CHANGES.map((verb) => `${verb}Sync`)) {
  const real = fs[name];
  fs[name] = (target, ...rest) => {
    if (isWatched(target) && ++count === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
    return real(target, ...rest);
  };
}
