import { createHash } from 'node:crypto';
import { maskSecrets } from '../../lib/secrets.js';
import type { Message } from '../journal/types.js';

const RECORD_FORMAT = 1;
/** Every id that a sink has been given derives from this, so it never changes. */
const NAMESPACE = '6d1f0c52-8a3e-4b79-9c44-2e7b5a90d3f1';

/** A message as a sink gets it. */
export interface SinkRecord extends Message {
  format: number;
  /** The message's id in its conversation. `id` is a UUID. */
  messageId: string;
  /** `history forget` has removed the record with this `id`. Its text is blanked. */
  forgotten?: true;
}

/**
 * The UUID depends on no path or session, so it survives an archive, a merge and a moved workspace. It includes
 * the text because callers choose their own ids, and two workspaces may share a collection. That is the text as
 * stored, so a corrected speaker causes no resend.
 */
export function recordOf(message: Message, storedText = message.text): SinkRecord {
  const fields = Object.entries(message).map(([key, value]) => [key, wellFormed(value)]);
  const clean = Object.fromEntries(fields) as Message;
  const text = maskSecrets(clean.text);
  const stored = storedText === message.text ? text : maskSecrets(wellFormed(storedText) as string);
  const id = uuidV5(NAMESPACE, JSON.stringify([message.conversation, message.id, stored]));
  return { format: RECORD_FORMAT, ...clean, id, messageId: clean.id, text };
}

/** Strict JSON parsers refuse half a surrogate pair, and one such message would hold up the sink for good. */
function wellFormed(value: unknown): unknown {
  return typeof value === 'string' ? Buffer.from(value).toString() : value;
}

/** A version 5 UUID (RFC 9562): the same for the same namespace and name, on any machine. */
export function uuidV5(namespace: string, name: string): string {
  const bytes = createHash('sha1')
    .update(Buffer.from(namespace.replaceAll('-', ''), 'hex'))
    .update(name)
    .digest();
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
