import * as archiving from '../../lifecycle/archive.js';
import * as examining from '../../repair/doctor.js';
import * as fixing from '../../repair/fix.js';
import * as merging from '../../repair/merge.js';
import * as restoring from '../../repair/restore.js';
import { callback, flag, guard, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

export type { ArchiveOptions } from '../../lifecycle/archive.js';
export type { Finding } from '../../repair/findings.js';
export type { Fix, FixOptions, KeepQuestion } from '../../repair/fix.js';
export type { Repair } from '../../repair/fix-plan.js';
export type { Merge, MergeOptions, MergeQuestion } from '../../repair/merge.js';
export type { Restoration, RestoreOptions } from '../../repair/restore.js';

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
