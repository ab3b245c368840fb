import type { SessionFolder } from '../../sessions/session.js';
import type { Config } from '../../workspace/config.js';
import type { Store } from '../../workspace/store.js';

/** A `Guard` is one. */
export interface HistoryStore extends Store {
  readonly config: Config;
}

export const ROLES = ['user', 'assistant', 'tool', 'system'] as const;
export type Role = (typeof ROLES)[number];

export const MESSAGE_KINDS = ['thought', 'tool-call', 'tool-result', 'note'] as const;
export type MessageKind = (typeof MESSAGE_KINDS)[number];

export interface ConversationInfo {
  /** Any text. The guard's own ids are `<source>-<the source's id>`. */
  conversation: string;
  /** The program or protocol that it came from, such as `claude` or `acp`. */
  source: string;
  /** Who answered. By default the source. */
  agent?: string;
  /** For a subagent, the conversation that started it. */
  parent?: string;
  /** The conversation that this one carries on, after a compression, a reset or a branch. */
  continues?: string;
  cwd?: string;
}

export interface NewMessage {
  /** Give one to make the append safe to repeat: an id that the conversation holds is not added again. */
  id?: string;
  /** When it was said, which decides its session. By default now. */
  at?: string;
  role: Role;
  /** Absent on ordinary speech. A tool call has the role `assistant`, and its result the role `tool`. */
  kind?: MessageKind;
  /** The name of the tool that was called. */
  tool?: string;
  text: string;
  /** `open` while it is still being streamed, `interrupted` if it never ended, `abandoned` if it was rewound. */
  state?: 'open' | 'interrupted' | 'abandoned';
}

export interface Message extends NewMessage {
  /** Unique in its conversation, and the same on every read. */
  id: string;
  at: string;
  conversation: string;
  agent: string;
  parent?: string;
  /** The id of the session that holds it; null if it is unfiled. */
  session: string | null;
}

/** One conversation's turns in one session. */
export interface JournalFile extends ConversationInfo {
  path: string;
  /** Undefined if it is unfiled. */
  session?: SessionFolder;
  /** Survives a move or a rename, and changes on `replace`: a byte offset is good for as long as this is. */
  fileId: string;
  createdAt: string;
  size: number;
  modifiedMs: number;
}

/** Bytes that are no record. They stay in the file. */
export interface Damage {
  path: string;
  offset: number;
  bytes: number;
}
