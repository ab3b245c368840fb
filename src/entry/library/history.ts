import type { Guard } from '../../agents/guard.js';
import { forget } from '../../forget/operations.js';
import { appendMessages } from '../../history/journal/append.js';
import { replaceMessages } from '../../history/journal/replace.js';
import type { ConversationInfo, NewMessage } from '../../history/journal/types.js';
import { exportMessages, follow, latest, listConversations, load, search } from '../../history/queries.js';
import { importFiles, sync, watch } from '../../history/sync.js';
import { asGuardError, errnoOf, GuardError } from '../../lib/errors.js';
import { maskSecrets } from '../../lib/secrets.js';
import { type Check, callback, flag, guard, optional, options, signal, text, texts } from './arguments.js';
import { operation } from './operation.js';

/** A conversation's id, alone or with the details to store in its journal. */
export type ConversationRef = string | (Partial<ConversationInfo> & { conversation: string });

const SCOPE = { session: text, conversation: text, raw: flag };
const scope = options(SCOPE);

export const historyOperations = {
  history: {
    /** Adds messages durably, and returns how many were new. An id that is there already is not added again. */
    append: operation(
      (guard: Guard, conversation: ConversationRef, messages: NewMessage | NewMessage[]): number =>
        appendMessages(guard, infoOf(conversation), Array.isArray(messages) ? messages : [messages]),
      { guard },
    ),
    /** Replaces the conversation's turns in the active session in one step. If it throws, nothing has changed. */
    replace: operation(
      (guard: Guard, conversation: ConversationRef, messages: NewMessage[]): number =>
        replaceMessages(guard, infoOf(conversation), messages),
      { guard },
    ),
    load: operation(load, { guard, conversation: optional(text) }),
    list: operation(listConversations, { guard, scope }),
    latest: operation(latest, { guard, scope }),
    export: streaming(exportMessages, { guard, scope }),
    search: streaming(search, { guard, text, scope }),
    follow: operation(follow, { guard, scope: options({ ...SCOPE, signal }) }),
    import: operation(importFiles, { guard, paths: texts }),
    forget: operation(forget, {
      guard,
      target: options({ text, conversation: text }),
      options: options({ dryRun: flag, approve: callback }),
    }),
    sync: operation(sync, { guard, paths: optional(texts) }),
  },
  maskSecrets: operation(maskSecrets, { text }),
  watch: operation(watch, {
    guard,
    paths: optional(texts),
    options: options({ signal, onPass: callback }),
  }),
};

function infoOf(given: ConversationRef): ConversationInfo {
  const {
    conversation,
    source = 'library',
    agent,
    parent,
    cwd,
  } = typeof given === 'string' ? { conversation: given } : { ...given };
  const fields = [conversation, source, ...[agent, parent, cwd].filter((value) => value !== undefined)];
  if (fields.some((value) => typeof value !== 'string' || value === '')) {
    throw new GuardError('usage', "A conversation's id, source, agent, parent and cwd must each be text.");
  }
  return { conversation, source, agent, parent, cwd };
}

/** Like `operation`, for a function whose results are read lazily and can fail then. */
function streaming<A extends unknown[], T>(
  open: (...args: A) => Iterable<T>,
  parameters: Record<string, Check>,
): (...args: A) => Iterable<T> {
  function* guarded(results: Iterable<T>): Generator<T> {
    try {
      yield* results;
    } catch (error) {
      throw errnoOf(error) ? asGuardError(error) : error;
    }
  }
  return operation((...args: A) => guarded(open(...args)), parameters);
}
