import { summary } from '../../continuity/summary.js';
import { next } from '../../handoff/next.js';
import { report } from '../../insight/report/write.js';
import { stats } from '../../insight/stats.js';
import { status } from '../../insight/status.js';
import { statusline } from '../../insight/statusline.js';
import { callback, flag, guard, listOf, moment, optional, options, shape, text, texts } from './arguments.js';
import { operation } from './operation.js';

export const insightOperations = {
  status: operation(status, { guard }),
  summary: operation(summary, { guard, id: optional(text) }),
  statusline: operation(statusline, { guard }),
  next: operation(next, {
    guard,
    topic: text,
    options: options({
      note: text,
      promote: listOf(shape({ artifact: text, destination: optional(text) })),
      carry: texts,
      approve: callback,
    }),
  }),
  stats: operation(stats, { guard, options: options({ since: moment }) }),
  report: operation(report, {
    guard,
    options: options({ since: moment, out: text, conversations: flag, changes: flag }),
  }),
};
