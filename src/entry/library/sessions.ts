import * as closing from '../../lifecycle/closeout.js';
import * as resuming from '../../lifecycle/resume.js';
import * as starting from '../../lifecycle/start.js';
import * as queries from '../../sessions/queries.js';
import * as describing from '../../sessions/session.js';
import { callback, flag, guard, optional, options, shape, text } from './arguments.js';
import { operation } from './operation.js';

export type { Activation, Approver, ConsentQuestion } from '../../lifecycle/activation.js';
export type { Closeout, CloseoutOptions } from '../../lifecycle/closeout.js';
export type { SessionEvent } from '../../sessions/event-types.js';
export type { Session, SessionStatus } from '../../sessions/session.js';

export const start = operation(starting.start, {
  guard,
  topic: text,
  options: options({ approve: callback }),
});
export const ensure = operation(starting.ensure, { guard, topic: optional(text) });
export const closeout = operation(closing.closeout, {
  guard,
  options: options({ id: text, summary: text, archive: flag, approveAbsent: callback }),
});
export const resume = operation(resuming.resume, {
  guard,
  id: text,
  options: options({ approve: callback }),
});
export const list = operation(queries.list, { guard, options: options({ archived: flag }) });
export const show = operation(queries.show, { guard, id: optional(text) });
export const log = operation(queries.log, { guard, id: optional(text) });
export const check = operation(queries.check, { guard, id: text });
export const sessionJson = operation(describing.sessionJson, { session: shape({ id: text, path: text }) });
