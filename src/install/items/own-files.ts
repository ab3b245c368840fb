// Files that are wholly ours, such as slash commands, under names that a person may be using already.

import type { WiringItem } from '../../hosts/host.js';
import { exists, lstatOf } from '../../workspace/files.js';
import { firstFree } from '../../workspace/layout.js';
import type { Plan } from '../plan.js';
import { digestOf } from '../receipt.js';
import { nameIn } from '../target.js';

type FileItem = Extract<WiringItem, { kind: 'file' }>;

/** No client loads a file with this ending. */
const BACKUP_ENDING = '.before-session-guard';

/** The person's files that already use this item's name. A file of ours that they have edited counts as theirs. */
export function conflictingFiles(plan: Plan, host: string, item: FileItem): string[] {
  const [file = '', ...rivals] = placesOf(plan, host, item);
  return [...(isOurs(plan, file, item) ? [] : [file]), ...rivals].filter(exists);
}

/** The person's own files in the home folder that have the name of a project's item, and win over it. */
export function shadowingFiles(home: Plan, host: string, items: WiringItem[]): string[] {
  return items.flatMap((item) => (item.kind === 'file' ? conflictingFiles(home, host, item) : []));
}

export function addFile(plan: Plan, host: string, item: FileItem, replace: boolean): void {
  const file = plan.target.locate(host, item.file);
  const rivals = conflictingFiles(plan, host, item);
  for (const rival of rivals) {
    if (!replace) plan.leave(rival, 'rival', 'is your own');
    else plan.move(rival, rival + firstFree(BACKUP_ENDING, (ending) => exists(rival + ending)));
  }
  if (rivals.length > 0 && !replace) return;
  plan.receipt.written[nameIn(plan.target, file)] = digestOf(item.text);
  const present = plan.readText(file);
  if (present === undefined || digestOf(present) !== digestOf(item.text)) plan.write(file, item.text);
}

/** Removes ours, and puts back what it displaced. */
export function removeFile(plan: Plan, host: string, item: FileItem): void {
  const file = plan.target.locate(host, item.file);
  const ours = isOurs(plan, file, item);
  if (ours) plan.write(file, undefined);
  else if (exists(file) && nameIn(plan.target, file) in plan.receipt.written) {
    plan.leave(file, 'theirs', 'has your edits');
  }
  for (const place of placesOf(plan, host, item)) {
    const backup = place + BACKUP_ENDING;
    if (!exists(backup)) continue;
    if ((ours && place === file) || !exists(place)) plan.move(backup, place);
    else plan.leave(backup, 'theirs', 'is a backup whose place is taken');
  }
}

function placesOf(plan: Plan, host: string, item: FileItem): string[] {
  return [item.file, ...(item.rivals ?? [])].map((file) => plan.target.locate(host, file));
}

function isOurs(plan: Plan, file: string, item: FileItem): boolean {
  const text = lstatOf(file)?.isFile() ? plan.attempt(file, () => plan.readText(file)) : undefined;
  const known = [digestOf(item.text), plan.receipt.written[nameIn(plan.target, file)]];
  return text !== undefined && known.includes(digestOf(text));
}
