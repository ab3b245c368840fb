import type { ConversationSummary } from './conversations.js';
import type { SinkReport } from './sinks/flush.js';
import type { SinkStatus } from './sinks/operations.js';

export function conversationsJson(conversations: ConversationSummary[]): {
  conversations: ConversationSummary[];
} {
  return { conversations };
}

/** For `listSinks` and `flushSinks`. */
export function sinksJson<Sink extends SinkStatus | SinkReport>(sinks: Sink[]): { sinks: Sink[] } {
  return { sinks };
}

export function enableSinkJson(sink: SinkStatus): { sink: SinkStatus } {
  return { sink };
}

export function disableSinkJson(name: string): { sink: Pick<SinkStatus, 'name' | 'state'> } {
  return { sink: { name, state: 'disabled' } };
}
