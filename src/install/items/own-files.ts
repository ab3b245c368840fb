// Files that are wholly ours, such as slash commands, under names that a person may be using already.

import type { SlashCommand } from '../../hosts/host.js';
import { exists, lstatOf } from '../../workspace/files.js';
import { firstFree } from '../../workspace/layout.js';
import type { Plan } from '../plan.js';
import { digestOf } from '../receipt.js';
import { nameIn } from '../target.js';

/** Paths are absolute. */
export type OwnFile = Omit<SlashCommand, 'name'>;

/** No client loads a file with this ending. */
const BACKUP_ENDING = '.before-session-guard';

/** The person's files that already use this item's name. A file of ours that they have edited counts as theirs. */
export function conflictingFiles(plan: Plan, item: OwnFile): string[] {
  return [...(isOurs(plan, item) ? [] : [item.file]), ...item.rivals].filter(exists);
}

export function addFile(plan: Plan, item: OwnFile, replace: boolean): void {
  const { file } = item;
  const rivals = conflictingFiles(plan, item);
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
export function removeFile(plan: Plan, item: OwnFile): void {
  const { file } = item;
  const ours = isOurs(plan, item);
  if (ours) plan.write(file, undefined);
  else if (exists(file) && nameIn(plan.target, file) in plan.receipt.written) {
    plan.leave(file, 'theirs', 'has your edits');
  }
  for (const place of [file, ...item.rivals]) {
    const backup = place + BACKUP_ENDING;
    if (!exists(backup)) continue;
    if ((ours && place === file) || !exists(place)) plan.move(backup, place);
    else plan.leave(backup, 'theirs', 'is a backup whose place is taken');
  }
}

function isOurs(plan: Plan, { file, text: ourText }: OwnFile): boolean {
  const text = lstatOf(file)?.isFile() ? plan.attempt(file, () => plan.readText(file)) : undefined;
  const known = [digestOf(ourText), plan.receipt.written[nameIn(plan.target, file)]];
  return text !== undefined && known.includes(digestOf(text));
}
