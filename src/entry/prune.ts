// The background process that prunes the change record. A hook starts it, with the job as its one argument.
import os from 'node:os';
import { prune } from '../changes/retention/prune.js';
import { locateRecord } from '../changes/store/location.js';
import type { PruneJob } from '../changes/store/prune.js';
import { ignoringErrors } from '../lib/errors.js';

const job = JSON.parse(process.argv[2] ?? '') as PruneJob;
ignoringErrors(() => os.setPriority(os.constants.priority.PRIORITY_BELOW_NORMAL));
prune(locateRecord({ root: job.checkout, checkout: job.checkout }, process.env), job);
