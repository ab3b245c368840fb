import * as undoing from '../../changes/operations.js';
import * as querying from '../../changes/queries.js';
import { callback, flag, guard, kind, moment, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

const count = kind('a whole number above 0', (value) => Number.isInteger(value) && Number(value) > 0);

export const changesOperations = {
  changes: operation(querying.changes, {
    guard,
    options: options({
      paths: texts,
      agent: text,
      session: text,
      since: moment,
      last: count,
      diff: flag,
      raw: flag,
    }),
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
