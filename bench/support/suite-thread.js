// Runs one suite beside another, for bench/run.js.
import { parentPort, workerData } from 'node:worker_threads';

const { run } = await import(workerData.suite);
parentPort.postMessage(await run({ folder: workerData.folder }));
