import { GuardError } from '../lib/errors.js';
import { LIMITS } from '../lib/limits.js';
import { MASK, maskSecrets } from '../lib/secrets.js';
import { oneLine } from '../lib/text.js';
import { localParts, parseMoment } from '../lib/time.js';
import { LOG_FOLDER } from './layout.js';

const SLUG_LENGTH = 48;

export function checkTopic(topic: string): void {
  if (typeof topic !== 'string' || topic.trim() === '') {
    throw new GuardError('usage', 'A session needs a topic.', {
      hints: ['Say what the work is, as in: session-start fix the login bug'],
    });
  }
  if (topic.length > LIMITS.topicCharacters) {
    throw new GuardError('too-large', `A topic may have up to ${LIMITS.topicCharacters} characters.`);
  }
}

/** ASCII only, so that an id needs no quoting in a shell, a URL or any file system. It spells out no secret. */
function slugOf(topic: string): string {
  const plain = maskSecrets(topic)
    .replaceAll(MASK, ' ')
    .normalize('NFKD')
    .replace(/[\p{M}'\u2019]/gu, '')
    .toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? ['work'];
  return words.join('-').slice(0, SLUG_LENGTH).replace(/-$/, '');
}

export function sessionIdFor(topic: string, now: Date): string {
  const { date, time } = localParts(now);
  return `session-${date.replaceAll('-', '')}-${time.replaceAll(':', '')}-${slugOf(topic)}`;
}

export function isWellFormedId(name: string): boolean {
  return /^session-\d{8}-\d{6}-.+/.test(name);
}

/** Whether a folder under `sessions/` is a session by its name alone. Others are, by what they hold. */
export function looksLikeSession(name: string): boolean {
  return /^(session-|\d{8}-|current$)/i.test(name);
}

/** Folders under `sessions/` that are never sessions, whatever they hold. */
export function isReservedName(name: string): boolean {
  return name.startsWith('.') || name === LOG_FOLDER;
}

/** The topic and start time in a folder's name, for a session whose metadata lacks them. */
export function readId(id: string): { topic: string; createdAt?: string } {
  const [, stamp, topic] = /^(?:session-)?(\d{10}|\d{8}(?:-\d{6})?)(?:-(.+))?$/.exec(id) ?? [];
  return { topic: topic ?? id, createdAt: parseMoment(stamp) };
}

/** The session whose id is `wanted` or, failing that, the only one whose id contains it. */
export function matchId<T extends { id: string }>(sessions: readonly T[], wanted: string): T {
  const name = wanted.replace(/[\\/]+$/, '').replace(/^.*[\\/]/, '');
  const exact = sessions.find(({ id }) => id === name);
  if (exact) return exact;
  const matches = name ? sessions.filter(({ id }) => id.toLowerCase().includes(name.toLowerCase())) : [];
  const [only] = matches;
  if (only && matches.length === 1) return only;
  if (!only) {
    throw new GuardError('not-found', `No session matches "${oneLine(wanted)}".`, {
      hints: ['See them all with: session-guard list --all'],
    });
  }
  const message = `"${oneLine(wanted)}" matches ${matches.length} sessions; give more of the id.`;
  throw new GuardError('usage', message, { hints: matches.slice(0, 10).map(({ id }) => id) });
}
