// Preloaded into a hook server. Once the file `ARMED` exists, the main thread stops just before the write to disk
// whose number that file holds: by the signal in `INTERRUPT`, or else until the file is removed.
const fs = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { ARMED, INTERRUPT } = process.env;
const WRITES = [
  'writeSync',
  'writeFileSync',
  'appendFileSync',
  'renameSync',
  'linkSync',
  'unlinkSync',
  'rmSync',
];
const { writeFileSync } = fs;
let count = 0;

function interrupt() {
  writeFileSync(`${ARMED}.reached`, '');
  if (INTERRUPT) process.kill(process.pid, INTERRUPT);
  else while (fs.existsSync(ARMED)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}

for (const name of isMainThread ? WRITES : []) {
  const write = fs[name];
  fs[name] = (...args) => {
    if (fs.existsSync(ARMED) && ++count === Number(fs.readFileSync(ARMED, 'utf8'))) interrupt();
    return write(...args);
  };
}
