// Files that an agent may change in part. Each check compares the text before and after the change.

import type { FileChange, Replacement } from '../../hosts/hook-event.js';
import { ignoringErrors } from '../../lib/errors.js';
import { isObject, type JsonObject, normaliseKey, parseObject } from '../../lib/json.js';
import { parseStored } from '../../lib/stored-json.js';

/** Every hook entry and installed file of ours holds this. */
const MARK = 'session-guard';
/** Settings that silence hooks without touching their entries. */
const OFF_SWITCHES = ['disableAllHooks', 'hooksConfig'];
/** The keys that say whether a session is active, and who may end it. */
const STATUS_AND_OWNER_KEYS = new Set(
  ['status', 'format', 'started_by_agent', 'end_reason', 'resumed_at', 'paused_by_agent'].map(normaliseKey),
);

/** What the file would hold, or undefined if that cannot be known beforehand. */
export function textAfter(change: FileChange, before: string): string | undefined {
  if (change.action === 'write') return change.content?.replace(/^\ufeff/, '');
  if (change.action !== 'edit' || !change.replacements) return undefined;
  let text = before.replaceAll('\r\n', '\n');
  for (const { from, to, all, matching } of change.replacements) {
    if (!text.includes(from)) return mayStillMatch(text, from, matching) ? undefined : before;
    text = all ? text.replaceAll(from, () => to) : text.replace(from, () => to);
  }
  return text;
}

/** Whether a tool could take some part of `text` for `from`, which is not in it as written. */
function mayStillMatch(text: string, from: string, matching: Replacement['matching']): boolean {
  if (matching === undefined) return true;
  // Even an exact tool forgives curly quotes and line ends.
  const letters = (part: string): string => part.replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '').toLowerCase();
  const present = letters(text);
  if (present.includes(letters(from))) return true;
  if (matching === 'exact') return false;
  // A loose one may go by the first and last lines alone, or forgive a slip in a long line.
  const lines = from.split('\n').map(letters).filter(Boolean);
  return /hook|session|status/.test(lines.join()) || lines.some((line) => present.includes(line));
}

function parseWithComments(text: string): JsonObject | undefined {
  return ignoringErrors(() => parseStored(text));
}

export function keepsStatusAndOwner(before: string, after: string | undefined): boolean {
  const statusAndOwner = (metadata: JsonObject): string =>
    JSON.stringify(
      Object.entries(metadata)
        .filter(([key]) => STATUS_AND_OWNER_KEYS.has(normaliseKey(key)))
        .sort(),
    );
  const [old, changed] = [parseWithComments(before), parseWithComments(after ?? '')];
  return old !== undefined && changed !== undefined && statusAndOwner(old) === statusAndOwner(changed);
}

/** Text may be added anywhere, as long as every line is still there and in order. */
export function keepsLinesInOrder(before: string, after: string | undefined): boolean {
  let position = 0;
  for (const line of before.split('\n').map((text) => text.trim())) {
    const found = line === '' ? position : (after?.indexOf(line, position) ?? -1);
    if (found < 0) return false;
    position = found + line.length;
  }
  return true;
}

export function holdsOurMark(text: string): boolean {
  return text.includes(MARK);
}

/** A client's settings may change freely, as long as our hook entries stay in force. */
export function keepsHookEntries(before: string, after: string | undefined): boolean {
  if (after === undefined) return !holdsOurMark(before);
  const [old, changed] = [parseWithComments(before), parseWithComments(after)];
  const switched = (key: string): boolean =>
    Boolean(changed?.[key]) && JSON.stringify(changed?.[key]) !== JSON.stringify(old?.[key]);
  if (OFF_SWITCHES.some(switched)) return false;
  // Settings that do not parse are compared by line.
  if (!old) return keepsLinesInOrder(before.split('\n').filter(holdsOurMark).join('\n'), after);
  // The first comment in a file would make a client that reads strict JSON drop all of it.
  const remaining = new Set(hookEntries(parseObject(before) ? parseObject(after) : changed));
  return hookEntries(old).every((entry) => remaining.has(entry));
}

function hookEntries(settings: JsonObject | undefined): string[] {
  const listed = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
  return Object.entries(isObject(settings?.hooks) ? settings.hooks : {}).flatMap(([event, groups]) =>
    listed(groups).flatMap(({ matcher, hooks }) =>
      listed(hooks)
        .filter(({ command }) => holdsOurMark(String(command)))
        .map((hook) => JSON.stringify([event, matcher, Object.entries(hook).sort()])),
    ),
  );
}
