import * as archiving from '../guard/archive.js';
import * as examining from '../guard/repair/doctor.js';
import * as fixing from '../guard/repair/fix.js';
import * as merging from '../guard/repair/merge.js';
import * as restoring from '../guard/repair/restore.js';
import { operation } from './operation.js';

export type { ArchiveOptions } from '../guard/archive.js';
export type { Finding } from '../guard/repair/findings.js';
export type { Fix, FixOptions, KeepQuestion } from '../guard/repair/fix.js';
export type { Repair } from '../guard/repair/fix-plan.js';
export type { Merge } from '../guard/repair/merge.js';
export type { Restoration } from '../guard/repair/restore.js';

export const doctor = operation(examining.doctor);
export const fix = operation(fixing.fix);
export const merge = operation(merging.merge);
export const restore = operation(restoring.restore);
export const archive = operation(archiving.archive);
