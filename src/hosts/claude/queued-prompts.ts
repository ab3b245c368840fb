// What a person types while Claude Code is busy goes through a queue. It leaves as a `user` record, as an
// attachment or, in 2.0.76 to 2.1.80, with no trace but the queue's own records. Each way gives one turn.
import { asString, type JsonObject } from '../../lib/json.js';
import { quickHash } from '../../workspace/paths.js';
import { speech, textOf } from '../message.js';
import { hasTypedText } from '../speaker.js';
import { type Turn, timeOf } from '../transcript-format.js';
import { wording } from './wording.js';

interface Queued {
  key: string;
  at?: string;
  text: string;
  /** Its attachment came before its removal. */
  recorded?: boolean;
}

export interface Queue {
  waiting: Queued[];
  /** Handed to the model. Until the model answers, a record of their own may still follow. */
  removed: Queued[];
  /** How many have been dequeued, and not yet been matched to a `user` record. */
  dequeued: number;
  /** How many have been enqueued in all, which tells the same words typed twice apart. */
  count: number;
}

export function applyOperation(queue: Queue, { operation, content, timestamp, reason }: JsonObject): void {
  const text = textOf(content);
  if (operation === 'enqueue') {
    const at = timeOf(timestamp);
    const key = `queued ${at ?? queue.count} ${quickHash(text)}`;
    const isTaken = [...queue.waiting, ...queue.removed].some((entry) => entry.key === key);
    queue.waiting.push({ key: isTaken ? `${key} ${queue.count}` : key, at, text });
    queue.count++;
    return;
  }
  if (operation === 'dequeue') {
    queue.dequeued = Math.min(queue.dequeued + 1, queue.waiting.length);
    return;
  }
  const index = text ? queue.waiting.findIndex((entry) => entry.text === text) : queue.dequeued;
  if (operation === 'remove') {
    const entry = take(queue.waiting, index);
    const wasSent = !/pulled_back|cancel/.test(asString(reason) ?? '');
    if (entry && wasSent && !entry.recorded) queue.removed.push(entry);
  } else if (operation === 'popOne') take(queue.waiting, text ? index : queue.waiting.length - 1);
  else if (operation === 'popAll') queue.waiting.length = Math.min(queue.dequeued, queue.waiting.length);
}

/** An attachment has delivered `text`. Returns the key that the queue has for it. */
export function deliverAttachment(queue: Queue, text: string): string | undefined {
  const index = queue.removed.findIndex((entry) => isSame(entry, text));
  const early = queue.waiting.find((entry) => !entry.recorded && isSame(entry, text));
  // Pasted text and images are expanded only in the attachment, so if no text matches, assume the oldest entry.
  if (index >= 0 || !early) return take(queue.removed, Math.max(index, 0))?.key;
  early.recorded = true;
  return early.key;
}

/** Ties a record's turn to its entry in the queue. Returns the queued prompts that are due before it. */
export function matchToQueue(turns: Turn[], record: JsonObject, queue: Queue): Turn[] {
  if (record.type === 'assistant') {
    // The model has answered, so no other record will deliver what has left the queue.
    queue.waiting.splice(0, queue.dequeued);
    queue.dequeued = 0;
    return heldTurns(queue.removed.splice(0));
  }
  const spoken = turns.filter(({ role, kind }) => (role === 'user' && !kind) || record.type === 'attachment');
  const said = spoken.findLast(({ text }) => hasTypedText(wording, text) && text !== '[image]') ?? spoken[0];
  if (!said || record.type === 'system' || turns.some(({ role }) => role === 'tool')) return [];
  const isNew = hasTypedText(wording, said.text) && !said.marks;
  said.twin =
    record.type === 'attachment'
      ? deliverAttachment(queue, said.text)
      : deliverPrompt(queue, said.text, isNew ? said.at : undefined);
  // A new prompt has arrived and the removed ones were never answered, so record them now.
  const isUnanswered = record.type === 'user' && !said.twin && isNew;
  return isUnanswered ? heldTurns(queue.removed.splice(0)) : [];
}

/** A `user` record has delivered `text`. Returns the key under which the queue may have given it already. */
function deliverPrompt(queue: Queue, text: string, at: string | undefined): string | undefined {
  const indexIn = (entries: Queued[]): number => entries.findIndex((entry) => isSame(entry, text));
  const removed = queue.dequeued > 0 ? undefined : take(queue.removed, indexIn(queue.removed));
  if (removed) return removed.key;
  if (take(queue.waiting, indexIn(queue.waiting))) queue.dequeued = Math.max(0, queue.dequeued - 1);
  // A prompt goes past the queue only when that is empty. What is older died with an earlier process.
  else if (queue.dequeued === 0 && at && text)
    queue.waiting = queue.waiting.filter((entry) => !entry.at || entry.at >= at);
  return undefined;
}

/** The removed prompts that have no record of their own so far. */
export function heldTurns(removed: Queued[]): Turn[] {
  return removed.map(({ key, at, text }) => ({ ...speech('user', text), key, at }));
}

function isSame(entry: Queued, text: string): boolean {
  return entry.text.trim() === text.trim();
}

function take(entries: Queued[], index: number): Queued | undefined {
  return index < 0 ? undefined : entries.splice(index, 1)[0];
}
