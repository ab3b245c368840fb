import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import type { CallContext } from '../writes/call-context.js';

export interface HookContext extends CallContext {
  /** A time just before the active session was read. Whatever changed later, this event has not seen. */
  readAt: Date;
}

export type EventOf<Kind extends HookEvent['kind']> = Extract<HookEvent, { kind: Kind }>;

/** `soFar` is what the observers before this one answered, such as the paths that they redirected. */
export type Handler<Event extends HookEvent = HookEvent> = (
  callContext: HookContext,
  event: Event,
  soFar: Verdict,
) => Verdict | undefined | Promise<Verdict | undefined> | Promise<void>;

/** One feature's part in the hook: a handler for each kind of event that concerns it. */
export type Observer = { [Kind in HookEvent['kind']]?: Handler<EventOf<Kind>> } & {
  /** Runs for the kinds of event that have no handler of their own. */
  otherwise?: Handler;
  /** If this observer fails, the call counts as unchecked. Any other observer's failure is only a warning. */
  judges?: true;
};
