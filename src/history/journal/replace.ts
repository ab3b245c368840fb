import fs from 'node:fs';
import path from 'node:path';
import { toJsonLines } from '../../lib/json.js';
import { recordEvents } from '../../sessions/events.js';
import { readBytes, replaceFile, uniqueToken } from '../../workspace/files.js';
import { readForgotten } from '../forgotten/markers.js';
import { blankRecords } from '../forgotten/records.js';
import { withAppendLock } from './append.js';
import { journalsOf } from './files.js';
import { checkMessages } from './format.js';
import { readJournal } from './reader.js';
import { SessionTimeline } from './session-timeline.js';
import type { ConversationInfo, Damage, HistoryStore, JournalFile, NewMessage } from './types.js';
import { headerFor, journalPath } from './writer.js';

/**
 * Makes `messages` the conversation's turns in the active session (with none active, its unfiled turns), in
 * one step. What other sessions hold of it stays with them, and is not copied.
 */
export function replaceMessages(store: HistoryStore, info: ConversationInfo, messages: NewMessage[]): number {
  const checked = checkMessages(store, messages);
  if (!store.config.history) return 0;
  const { workspace } = store;
  const { conversation } = info;
  return withAppendLock(store, conversation, (indexPath) => {
    const { session } = new SessionTimeline(workspace).present;
    const target = journalPath(store, session, conversation);
    const files = journalsOf(workspace, conversation);
    const replaced = files.filter((file) => path.dirname(file.path) === path.dirname(target));
    const elsewhere = new Set<string>();
    for (const file of files.filter((other) => !replaced.includes(other))) {
      for (const { message } of readJournal(file)) elsewhere.add(message.id);
    }
    const fresh = checked.filter(({ id }) => !elsewhere.has(id));
    const kept = blankRecords(fresh, readForgotten(workspace).find);
    for (const file of replaced) keepIfDamaged(store, file);
    const header = headerFor(replaced[0] ?? info, replaced[0]?.createdAt ?? store.now().toISOString());
    fs.rmSync(`${indexPath}.json`, { force: true });
    replaceFile(target, toJsonLines([header, ...kept]), 0o600);
    for (const file of replaced) if (file.path !== target) fs.rmSync(file.path);
    const created = replaced.length > 0 ? [] : [{ type: 'history-created', conversation } as const];
    const saved = { type: 'history-saved', conversation, count: kept.length, reason: 'replaced' } as const;
    if (session) recordEvents(store, session, ...created, saved);
    return kept.length;
  });
}

/** Keeps a copy of a damaged journal: the caller never saw the damaged bytes, so cannot have meant to drop them. */
function keepIfDamaged(store: HistoryStore, file: JournalFile): void {
  const damage: Damage[] = [];
  for (const _ of readJournal(file, { onDamage: (found) => damage.push(found) }))
    if (damage.length > 0) break;
  if (damage.length === 0) return;
  const copy = `${file.path}.damaged-${uniqueToken()}`;
  replaceFile(copy, readBytes(file.path) ?? '', 0o600);
  store.notify({ kind: 'warning', message: `${file.path} was damaged, and has been kept as ${copy}.` });
}
