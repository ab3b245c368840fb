import { unfiledConversations } from '../../lifecycle/adoption.js';
import { closeout } from '../../lifecycle/closeout.js';
import { pause } from '../../lifecycle/pause.js';
import { resume } from '../../lifecycle/resume.js';
import { ensure, start } from '../../lifecycle/start.js';
import { check, list, log, show } from '../../sessions/queries.js';
import { sessionJson } from '../../sessions/session.js';
import { callback, flag, guard, optional, options, shape, text, texts } from './arguments.js';
import { operation } from './operation.js';

export const sessionsOperations = {
  start: operation(start, {
    guard,
    topic: text,
    options: options({ approve: callback, adopt: texts }),
  }),
  unfiledConversations: operation(unfiledConversations, { guard }),
  ensure: operation(ensure, { guard, topic: optional(text) }),
  closeout: operation(closeout, {
    guard,
    options: options({ id: text, summary: text, archive: flag, approveAbsent: callback }),
  }),
  pause: operation(pause, { guard, options: options({ id: text }) }),
  resume: operation(resume, {
    guard,
    id: text,
    options: options({ approve: callback }),
  }),
  list: operation(list, { guard, options: options({ archived: flag }) }),
  show: operation(show, { guard, id: optional(text) }),
  log: operation(log, { guard, id: optional(text) }),
  check: operation(check, { guard, id: text }),
  sessionJson: operation(sessionJson, { session: shape({ id: text, path: text }) }),
};
