import { groupBy } from '../lib/lists.js';
import { maskSecrets } from '../lib/secrets.js';
import { oneLine } from '../lib/text.js';
import { recordEvents } from '../sessions/events.js';
import type { Store } from '../workspace/store.js';
import { damageReporter } from './journal/damage.js';
import { infoOf, journalsOf, listJournals } from './journal/files.js';
import { type Entry, readJournal } from './journal/reader.js';
import { SessionTimeline } from './journal/session-timeline.js';
import type { ConversationInfo, Damage, JournalFile, Message } from './journal/types.js';

/** Some file systems round a modification time down by this much. */
const CLOCK_SLACK_MS = 2000;

export interface Conversation extends ConversationInfo {
  /** As they were said, with no secret masked. */
  messages: Message[];
  damage: Damage[];
}

export interface ConversationSummary extends ConversationInfo {
  agent: string;
  /** The sessions that hold it; null stands for unfiled turns. */
  sessions: (string | null)[];
  messages: number;
  /** The start of the first prompt, with secrets masked. */
  title: string;
  startedAt: string;
  /** When its last message was said; null if it has none. */
  lastAt: string | null;
}

/** The journals of each conversation, in the order given. */
export function byConversation(files: JournalFile[]): Map<string, [JournalFile, ...JournalFile[]]> {
  return groupBy(files, ({ conversation }) => conversation);
}

/** Streams the messages of `files` a conversation at a time, each once, in order and unmasked. */
export function* readMessages(files: JournalFile[], onDamage?: (damage: Damage) => void): Generator<Message> {
  for (const group of byConversation(files).values()) {
    const seen = new Set<string>();
    for (const message of interleave(group.map((file) => readJournal(file, { onDamage })))) {
      if (seen.has(message.id)) continue;
      seen.add(message.id);
      yield message;
    }
  }
}

/** A conversation can leave a session and come back to it, so its journals are merged by time. */
function* interleave(readers: Generator<Entry>[]): Generator<Message> {
  try {
    const pull = (reader: Generator<Entry>): Message | undefined => reader.next().value?.message;
    const heads = readers.map((reader) => ({ reader, message: pull(reader) }));
    for (;;) {
      let first: (typeof heads)[number] | undefined;
      for (const head of heads) {
        if (head.message && (!first?.message || head.message.at < first.message.at)) first = head;
      }
      if (!first?.message) return;
      yield first.message;
      first.message = pull(first.reader);
    }
  } finally {
    for (const reader of readers) reader.return(undefined);
  }
}

/**
 * A conversation by its exact id, from every session that holds part of it; undefined if there is none.
 * The load shows in the active session's log. Damage is reported, and a read error is thrown.
 */
export function loadConversation(store: Store, conversation: string): Conversation | undefined {
  const files = journalsOf(store.workspace, conversation);
  if (!files[0]) return undefined;
  const damage: Damage[] = [];
  const messages = [...readMessages(files, (found) => damage.push(found))];
  damage.forEach(damageReporter(store, { record: true }));
  const { session } = new SessionTimeline(store.workspace).present;
  if (session) recordEvents(store, session, { type: 'history-loaded', conversation, count: messages.length });
  return { ...infoOf(files[0]), messages, damage };
}

/** The conversations in `files`, by default all, with the one last spoken in at the end. It changes nothing. */
export function summariseConversations(
  store: Store,
  files = listJournals(store.workspace),
  onDamage = damageReporter(store),
): ConversationSummary[] {
  const summaries = [...byConversation(files).values()].map((group): ConversationSummary => {
    const { source, agent = source, createdAt } = group[0];
    let [messages, title] = [0, ''];
    let lastAt: string | null = null;
    for (const { role, kind, text, at } of readMessages(group, onDamage)) {
      messages++;
      if (!lastAt || at > lastAt) lastAt = at;
      if (!title && role === 'user' && !kind) title = oneLine(maskSecrets(text));
    }
    const sessions = [...new Set(group.map(({ session }) => session?.id ?? null))];
    return { ...infoOf(group[0]), agent, sessions, messages, title, startedAt: createdAt, lastAt };
  });
  return summaries.sort((a, b) => lastTime(a) - lastTime(b));
}

/**
 * The main conversation with the latest message. A subagent's counts only if there is no other, and an empty one
 * never.
 */
export function latestConversation(
  store: Store,
  files: JournalFile[],
  onDamage = damageReporter(store),
): ConversationSummary | undefined {
  const groups = [...byConversation(files).values()]
    .map((group) => ({ group, writtenMs: Math.max(...group.map(({ modifiedMs }) => modifiedMs)) }))
    .sort((a, b) => b.writtenMs - a.writtenMs);
  const latestOf = (subagents: boolean): ConversationSummary | undefined => {
    let best: ConversationSummary | undefined;
    for (const { group, writtenMs } of groups.filter(({ group }) => Boolean(group[0].parent) === subagents)) {
      // No message is newer than its file, so the older journals need not be read.
      if (best && writtenMs + CLOCK_SLACK_MS < lastTime(best)) break;
      const [summary] = summariseConversations(store, group, onDamage);
      if (summary?.messages && (!best || lastTime(summary) > lastTime(best))) best = summary;
    }
    return best;
  };
  return latestOf(false) ?? latestOf(true);
}

function lastTime({ lastAt, startedAt }: ConversationSummary): number {
  return Date.parse(lastAt ?? startedAt) || 0;
}
