import { GuardError } from '../lib/errors.js';
import { Disk } from './capture/disk.js';
import { Histories } from './histories.js';
import { type Change, isLink } from './rules/change.js';
import { isBinary, readable, splitLines } from './rules/content.js';
import { MAX_FILE_BYTES } from './rules/scope.js';
import type { ChangeRecord } from './store/location.js';

export interface WrittenLine {
  text: string;
  /** Undefined if the line is older than the record, git brought it, or it has yet to be recorded. */
  writer?: Change;
}

/** The lines that a file has on disk, each with the change that wrote it. */
export function writersOf(record: ChangeRecord, path: string): WrittenLine[] {
  const disk = new Disk(record.checkout);
  const file = disk.read(path);
  if (!file)
    throw disk.lstat(path) || path === ''
      ? new GuardError('usage', `${path || '.'} is not a file.`)
      : new GuardError('not-found', `There is no file ${path}.`);
  if (file.stats.size > MAX_FILE_BYTES)
    throw new GuardError('too-large', `${path} is over 10 MB, so its lines are not recorded.`);
  if (!file.bytes) throw new GuardError('io', `${path} cannot be read.`);
  const kind = isLink(file.version) ? 'a link' : isBinary(file.bytes) && 'binary';
  if (kind)
    throw new GuardError('unsupported', `${path} is ${kind}, so it has no lines.`, {
      hints: ['`session-guard changes <path>` lists who changed it.'],
    });
  const histories = new Histories(record, [path]);
  const history = histories.files.find(({ now }) => now.path === path && now.version);
  if (!history) return splitLines(file.bytes).lines.map((text) => ({ text: readable(text) }));
  return histories
    .tracked(history)
    .lines.map(({ text, origin }) => ({ text: readable(text), writer: origin.writer }));
}
