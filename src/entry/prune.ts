// The background process that prunes the change record. A hook starts it, with the job as its one argument.
// It keeps the normal priority: at a lower one, a busy machine would stall it while it holds the store's lock.
import { prune } from '../changes/retention/prune.js';
import type { PruneJob } from '../changes/retention/schedule.js';
import { locateRecord } from '../changes/store/location.js';

const job = JSON.parse(process.argv[2] ?? '') as PruneJob;
prune(locateRecord({ root: job.checkout, checkout: job.checkout }, process.env), job);
