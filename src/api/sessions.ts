import * as closing from '../guard/closeout.js';
import * as queries from '../guard/queries.js';
import * as resuming from '../guard/resume.js';
import * as starting from '../guard/start.js';
import { operation } from './operation.js';

export type { SessionEvent } from '../core/events.js';
export { type Session, type SessionStatus, sessionJson } from '../core/session.js';
export type { Activation, Approver, ConsentQuestion } from '../guard/activation.js';
export type { Closeout, CloseoutOptions } from '../guard/closeout.js';

export const start = operation(starting.start);
export const ensure = operation(starting.ensure);
export const closeout = operation(closing.closeout);
export const resume = operation(resuming.resume);
export const list = operation(queries.list);
export const show = operation(queries.show);
export const log = operation(queries.log);
export const check = operation(queries.check);
