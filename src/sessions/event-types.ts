export type EventType =
  | 'started'
  | 'paused'
  | 'resumed'
  | 'restored'
  | 'ended'
  | 'approved'
  /** A second session was not started. */
  | 'start-refused'
  | 'joined'
  | 'left'
  /** A turn ended in an error, such as a rate limit. */
  | 'turn-failed'
  | 'wrote'
  | 'removed'
  | 'redirected'
  | 'refused'
  /** An agent was told that another had just written the same file. */
  | 'contested'
  /** Another session's files were brought into this one. */
  | 'folded'
  /** Its status was changed by something other than the guard. */
  | 'status-changed'
  | 'promoted'
  | 'claimed'
  | 'released'
  | 'lock-wait'
  | 'history-created'
  | 'history-saved'
  | 'history-loaded'
  | 'history-damaged';

/** One line of `events.jsonl`. It holds ids, paths, figures and the guard's words: never file contents or a caller's command lines. */
export interface SessionEvent {
  at: string;
  type: EventType;
  /** An agent's id, or `person` or `script`. */
  agent?: string;
  host?: string;
  parent?: string;
  label?: string;
  /** Relative to the workspace. For `redirected`, where the file landed. */
  path?: string;
  /** The path that was asked for, or the session that files came from. */
  from?: string;
  /** The session that the event names. On `started`, `resumed` and `restored` it is this one. */
  session?: string;
  conversation?: string;
  /** The rule behind a redirect or refusal, the reason for an ending, or how approval was given. */
  reason?: string;
  /** What a refused caller was told. */
  message?: string;
  /** For `folded`, its first files, relative to the workspace. */
  moves?: { from: string; path: string }[];
  count?: number;
  ms?: number;
  /** Set on events that a recovery may append again; readers keep the first of each key. */
  key?: string;
}

export type NewEvent = Omit<SessionEvent, 'at'> & { at?: string };

/** Whether the event is the guard's own routine, which says nothing about the work. Damage is never routine. */
export function isBookkeeping({ type }: SessionEvent): boolean {
  return ['lock-wait', 'history-created', 'history-saved', 'history-loaded'].includes(type);
}
