// The background process that takes the first snapshot of a large checkout. Its one argument is the job.
import { DEFAULT_LIMITS } from '../changes/capture/recording.js';
import { type SnapshotJob, takeFirstSnapshot } from '../changes/capture/scan.js';
import { locateRecord } from '../changes/store/location.js';

const { checkout, session, mostBytes } = JSON.parse(process.argv[2] ?? '') as SnapshotJob;
takeFirstSnapshot({
  record: locateRecord({ root: checkout, checkout }, process.env),
  session,
  limits: { ...DEFAULT_LIMITS, mostBytes, mostReading: Infinity },
  now: () => new Date(),
  // The hook that waits for it, and `doctor`, tell the person if it has given up.
  warn() {},
});
