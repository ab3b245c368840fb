// The parts of payloads and answers that several clients spell alike. Most have copied Claude Code's.
import { asString, type JsonObject } from '../lib/json.js';
import { type StartCause, UNIDENTIFIED } from './hook-event.js';
import type { EventRow, Reply } from './table.js';

const LONGEST_ID = 200;

const START_CAUSES = new Map<unknown, StartCause>([
  ['startup', 'startup'],
  ['resume', 'resume'],
  // A fork has a new id, but it begins with the conversation that it was made from.
  ['fork', 'resume'],
  ['reload', 'resume'],
  ['clear', 'clear'],
  ['new', 'clear'],
  ['compact', 'compaction'],
]);

/** Rows for the events that need nothing special. */
export const COMMON = {
  start: {
    kind: 'agent-start',
    takesContext: true,
    read: ({ source }) => ({ cause: START_CAUSES.get(source) }),
  },
  prompt: { kind: 'prompt', takesContext: true, read: ({ prompt }) => ({ prompt: asString(prompt) }) },
  afterTool: { kind: 'after-tool', takesContext: true },
  toolFailure: { kind: 'after-tool', takesContext: true, read: () => ({ failed: true }) },
  turnEnd: { kind: 'turn-end', read: (payload) => ({ lastReply: lastReplyIn(payload) }) },
  // Its `last_assistant_message` is the error's text, and no reply.
  turnFailure: { kind: 'turn-end', read: ({ error }) => ({ error: failureCode(error) }) },
  interrupt: { kind: 'turn-end', read: () => ({ interrupted: true }) },
  subagentEnd: {
    kind: 'agent-end',
    read: (payload) => (optionalId(payload.agent_id) ? { lastReply: lastReplyIn(payload) } : undefined),
  },
} satisfies Record<string, EventRow>;

/** Rows for what our own plugins send. */
export const FROM_PLUGIN = {
  afterTool: { ...COMMON.afterTool, read: ({ failed }) => ({ failed: failed === true }) },
  callEnded: { kind: 'calls-ended', read: ({ tool_use_id: id }) => ({ callIds: [optionalId(id) ?? ''] }) },
} satisfies Record<string, EventRow>;

/** The row for a client's notifications, of which these types mean that the agent waits for the person's answer. */
export function dialogNotification(...types: string[]): EventRow {
  return {
    kind: 'dialog',
    matcher: types.join('|'),
    read: ({ notification_type: type }) => (types.includes(asString(type) ?? '') ? {} : undefined),
  };
}

/** An id that may be absent, such as a subagent's. One that is there but unusable still counts as given. */
export function optionalId(given: unknown): string | undefined {
  if (given === undefined || given === null || given === '') return undefined;
  const text = typeof given === 'string' || typeof given === 'number' ? String(given).trim() : '';
  return text.slice(0, LONGEST_ID).replace(/[\p{Cc}\u2028\u2029]/gu, '_') || UNIDENTIFIED;
}

export function lastReplyIn(payload: JsonObject): string | undefined {
  return asString(payload.last_assistant_message);
}

/** The client's code for what ended a turn. It is shown to people, so anything but a short word counts as unknown. */
export function failureCode(given: unknown): string {
  return /^\w{1,40}$/.exec(asString(given) ?? '')?.[0] ?? 'unknown';
}

/** An answer in Claude Code's form. It has no `allow`, which would skip the person's permission prompts. */
export function commonAnswer(reply: Reply, more?: JsonObject): JsonObject | undefined {
  const { payload, refuse, ask, input, context, notice } = reply;
  const specific = unlessEmpty({
    ...(ask && { permissionDecision: 'ask', permissionDecisionReason: ask }),
    ...(refuse && { permissionDecision: 'deny', permissionDecisionReason: refuse }),
    ...more,
    updatedInput: input,
    additionalContext: context,
  });
  return unlessEmpty({
    systemMessage: notice,
    hookSpecificOutput: specific && { hookEventName: payload.hook_event_name, ...specific },
  });
}

/** The answer that our own plugins read. `systemMessage` is also what the shim calls its warning. */
export function pluginAnswer({ refuse, input, context, env, notice }: Reply): JsonObject | undefined {
  return unlessEmpty({ refuse, args: input, context, env, systemMessage: notice });
}

/** `fields` without those that are undefined, or undefined if that leaves none: a pass must be silent. */
export function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
