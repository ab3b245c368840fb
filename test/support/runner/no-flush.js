// No test cuts the power, so this process need not wait for the disk. The processes that tests start still do,
// and faults/durability.test.js checks that every flush is asked for.
import fs from 'node:fs';

const { fstatSync } = fs;
for (const name of ['fsyncSync', 'fdatasyncSync']) fs[name] = (descriptor) => void fstatSync(descriptor);
