import type { NewMessage } from '../../hosts/message.js';
import type { SessionFolder } from '../../sessions/session.js';
import type { Config } from '../../workspace/config.js';
import type { Store } from '../../workspace/store.js';

export { MESSAGE_KINDS, type MessageKind, type NewMessage, ROLES, type Role } from '../../hosts/message.js';

/** What reading and writing the history needs. A `Guard` satisfies it. */
export interface HistoryStore extends Store {
  readonly config: Config;
}

export interface ConversationInfo {
  /** The conversation's id, which may be any text. The guard's own ids are `<source>-<the source's id>`. */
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
  /** Survives a move or a rename, and changes on `replace`. A stored byte offset is valid while this is unchanged. */
  fileId: string;
  createdAt: string;
  size: number;
  modifiedMs: number;
}

/** A damaged stretch of a journal, which holds no valid record. It stays in the file. */
export interface Damage {
  path: string;
  offset: number;
  bytes: number;
}
