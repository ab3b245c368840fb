import { messageOf } from '../../lib/errors.js';
import { uniqueToken } from '../../workspace/files.js';
import { badMessage, type StoredMessage, toStoredMessage } from './format.js';
import type { HistoryStore, NewMessage } from './types.js';

/** Validates a caller's messages before anything is written, so that a cycle or a BigInt changes nothing. */
export function checkMessages(store: HistoryStore, messages: NewMessage[]): StoredMessage[] {
  if (!Array.isArray(messages)) throw badMessage('the messages are not a list');
  let plain: NewMessage[];
  try {
    plain = JSON.parse(JSON.stringify(messages));
  } catch (error) {
    throw badMessage(messageOf(error).split('\n')[0] ?? '');
  }
  const at = store.now().toISOString();
  return plain.map((message) => toStoredMessage(message, { id: uniqueToken(), at }));
}
