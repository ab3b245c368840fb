import * as undoing from '../../changes/operations.js';
import * as querying from '../../changes/queries.js';
import { callback, flag, guard, moment, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

export const changesOperations = {
  changes: operation(querying.changes, {
    guard,
    options: options({ paths: texts, agent: text, session: text, since: moment, diff: flag, raw: flag }),
  }),
  blame: operation(querying.blame, { guard, path: text, options: options({ raw: flag }) }),
  undo: operation(undoing.undo, {
    guard,
    options: options({ paths: texts, change: text, agent: text, dryRun: flag, yes: flag, approve: callback }),
  }),
  forgetChanges: operation(undoing.forgetChanges, {
    guard,
    paths: texts,
    options: options({ dryRun: flag, yes: flag, approve: callback }),
  }),
};
