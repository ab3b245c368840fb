import { setTimeout as sleep } from 'node:timers/promises';
import type { Guard } from '../agents/guard.js';
import { shortName } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import { maskSecrets } from '../lib/secrets.js';
import { oneLine } from '../lib/text.js';
import { findSession } from '../sessions/store.js';
import {
  type Conversation,
  type ConversationSummary,
  latestConversation,
  loadConversation,
  readMessages,
  summariseConversations,
} from './conversations.js';
import { damageReporter } from './journal/damage.js';
import { journalsIn, journalsOf, listJournals } from './journal/files.js';
import { Tail } from './journal/tail.js';
import type { JournalFile, Message } from './journal/types.js';
import { patternFor, searchJournals } from './search.js';
import { LEFT_OUT, mayRead, readable, readingFilter } from './sharing.js';

const POLL_MS = 100;
const MAX_CHARACTERS = 10_000;
const EXCERPT = { before: 40, width: 160 };

export interface HistoryScope {
  /** Only what this session holds. A unique part of its id will do. */
  session?: string;
  /** Only this conversation. A unique part of its id will do. */
  conversation?: string;
  /** Leave secrets unmasked. */
  raw?: boolean;
}

export interface FollowScope extends HistoryScope {
  /** Stops the following. */
  signal?: AbortSignal;
}

export interface SearchHit extends Message {
  /** The text around the first match, on one printable line. */
  excerpt: string;
}

export function journalsInScope(guard: Guard, { session, conversation }: HistoryScope): JournalFile[] {
  const { workspace } = guard;
  const files =
    session === undefined ? listJournals(workspace) : journalsIn(workspace, findSession(workspace, session));
  if (conversation === undefined) return readable(guard, files);
  const matches = conversationsNamed(conversation, files);
  const [only, rival] = matches;
  if (only !== undefined && rival === undefined) {
    requireReadable(guard, only);
    return files.filter((file) => file.conversation === only);
  }
  if (matches.length === 0) {
    throw new GuardError('not-found', `No conversation matches "${oneLine(conversation)}".`, {
      hints: ['See them all with: session-guard history list'],
    });
  }
  const message = `"${oneLine(conversation)}" matches ${matches.length} conversations; give more of the id.`;
  throw new GuardError('usage', message, { hints: matches.slice(0, 10) });
}

function requireReadable(guard: Guard, conversation: string): void {
  if (!mayRead(guard, conversation)) throw new GuardError('not-allowed', LEFT_OUT);
}

/** By the whole id, else by the name that `status` shows for its agent, else by a part of the id. */
function conversationsNamed(given: string, files: JournalFile[]): string[] {
  const wanted = given.toLowerCase();
  const tests: ((file: JournalFile) => boolean)[] = [
    ({ conversation }) => conversation === given,
    ({ conversation }) => shortName(conversation).toLowerCase() === wanted,
    ({ agent, source }) => agent === given && agent !== source,
    ({ conversation }) =>
      wanted !== '' &&
      [conversation, shortName(conversation)].some((id) => id.toLowerCase().includes(wanted)),
  ];
  const found = tests.map((test) => files.filter(test)).find(({ length }) => length > 0) ?? [];
  return [...new Set(found.map(({ conversation }) => conversation))];
}

function* masked(messages: Iterable<Message>, { raw }: HistoryScope): Generator<Message> {
  for (const message of messages) yield raw ? message : { ...message, text: maskSecrets(message.text) };
}

/** The one last spoken in comes last. */
export function listConversations(guard: Guard, scope: HistoryScope = {}): ConversationSummary[] {
  return summariseConversations(guard, journalsInScope(guard, scope));
}

/** The main conversation last spoken in. An empty one is never the latest. */
export function latest(guard: Guard, scope: HistoryScope = {}): ConversationSummary | undefined {
  return latestConversation(guard, journalsInScope(guard, scope));
}

/** The id of the latest, for a caller that goes on to read it, and so reports its damage. */
export function latestId(guard: Guard, scope: HistoryScope = {}): string | undefined {
  return latestConversation(guard, journalsInScope(guard, scope), () => {})?.conversation;
}

/** A conversation by its whole or its short id, by default the latest, unmasked. The load shows in the session's log. */
export function load(guard: Guard, conversation = latestId(guard)): Conversation | undefined {
  if (conversation === undefined) return undefined;
  const exact = journalsOf(guard.workspace, conversation);
  const files =
    exact.length > 0
      ? exact
      : listJournals(guard.workspace).filter((file) => shortName(file.conversation) === conversation);
  const [only, rival] = new Set(files.map((file) => file.conversation));
  if (only === undefined || rival !== undefined) return undefined;
  requireReadable(guard, only);
  return loadConversation(guard, only);
}

/** Streams the messages in scope, a conversation at a time and oldest first. */
export function exportMessages(guard: Guard, scope: HistoryScope = {}): Iterable<Message> {
  return masked(readMessages(journalsInScope(guard, scope), damageReporter(guard)), scope);
}

/** Streams the messages that hold `text`, in either letter case. */
export function search(guard: Guard, text: string, scope: HistoryScope = {}): Iterable<SearchHit> {
  if (typeof text !== 'string' || text.trim() === '')
    throw new GuardError('usage', 'The text to search for is empty.');
  if (text.length > MAX_CHARACTERS)
    throw new GuardError('too-large', `The text to search for may have up to ${MAX_CHARACTERS} characters.`);
  const found = searchJournals(journalsInScope(guard, scope), text, damageReporter(guard));
  return withExcerpts(masked(found, scope), patternFor(text));
}

function* withExcerpts(messages: Iterable<Message>, pattern: RegExp): Generator<SearchHit> {
  for (const message of messages) {
    const text = message.text.normalize();
    const start = Math.max(0, text.search(pattern) - EXCERPT.before);
    const around = text.slice(start, start + EXCERPT.width * 4).replace(/^[\udc00-\udfff]/, '');
    yield { ...message, excerpt: (start > 0 ? '…' : '') + oneLine(around, EXCERPT.width) };
  }
}

/**
 * One conversation, by default the latest, and then what is said until `signal` aborts: in that conversation
 * if it was named, else in any. An open message is given again, whole, each time that it grows.
 */
export async function* follow(guard: Guard, { signal, ...scope }: FollowScope = {}): AsyncGenerator<Message> {
  const files = journalsInScope(guard, scope);
  const onDamage = damageReporter(guard);
  const first = scope.conversation === undefined ? latestConversation(guard, files, onDamage) : files[0];
  const isFirst = (file: JournalFile): boolean => file.conversation === first?.conversation;
  const session = scope.session === undefined ? undefined : findSession(guard.workspace, scope.session).id;
  const may = readingFilter(guard);
  const wants = (file: JournalFile): boolean =>
    (scope.conversation === undefined || isFirst(file)) &&
    (!session || file.session?.id === session) &&
    may(file.conversation);
  const others = files.filter((file) => !isFirst(file));
  const tail = new Tail(guard.workspace, others, wants);
  for (const message of readMessages(files.filter(isFirst), onDamage))
    if (tail.isNewOrGrown(message)) yield* masked([message], scope);
  while (!signal?.aborted) {
    yield* masked(tail.poll(), scope);
    await sleep(POLL_MS);
  }
}
