import * as archiving from '../guard/archive.js';
import * as examining from '../guard/repair/doctor.js';
import * as fixing from '../guard/repair/fix.js';
import * as merging from '../guard/repair/merge.js';
import * as restoring from '../guard/repair/restore.js';
import { callback, flag, guard, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

export type { ArchiveOptions } from '../guard/archive.js';
export type { Finding } from '../guard/repair/findings.js';
export type { Fix, FixOptions, KeepQuestion } from '../guard/repair/fix.js';
export type { Repair } from '../guard/repair/fix-plan.js';
export type { Merge, MergeOptions, MergeQuestion } from '../guard/repair/merge.js';
export type { Restoration, RestoreOptions } from '../guard/repair/restore.js';

export const doctor = operation(examining.doctor, { guard });
export const fix = operation(fixing.fix, {
  guard,
  options: options({ keep: text, choose: callback, onPlan: callback, dryRun: flag }),
});
export const merge = operation(merging.merge, {
  guard,
  id: text,
  options: options({ approve: callback, dryRun: flag }),
});
export const restore = operation(restoring.restore, {
  guard,
  backupOrId: text,
  options: options({ copies: flag }),
});
export const archive = operation(archiving.archive, {
  guard,
  options: options({ ids: texts, dryRun: flag }),
});
