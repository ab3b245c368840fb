import { archive } from '../../lifecycle/archive.js';
import { doctor } from '../../repair/doctor.js';
import { fix } from '../../repair/fix.js';
import { merge } from '../../repair/merge.js';
import { restore } from '../../repair/restore.js';
import { callback, flag, guard, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

export const repairOperations = {
  doctor: operation(doctor, { guard }),
  fix: operation(fix, {
    guard,
    options: options({ keep: text, choose: callback, onPlan: callback, dryRun: flag }),
  }),
  merge: operation(merge, {
    guard,
    id: text,
    options: options({ approve: callback, dryRun: flag }),
  }),
  restore: operation(restore, {
    guard,
    backupOrId: text,
    options: options({ copies: flag }),
  }),
  archive: operation(archive, {
    guard,
    options: options({ ids: texts, dryRun: flag }),
  }),
};
