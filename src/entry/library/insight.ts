import * as handingOver from '../../handoff/next.js';
import * as reporting from '../../insight/report/write.js';
import * as counting from '../../insight/stats.js';
import * as picturing from '../../insight/status.js';
import * as condensing from '../../insight/statusline.js';
import { callback, flag, guard, listOf, moment, optional, options, shape, text, texts } from './arguments.js';
import { operation } from './operation.js';

export type { NextOptions, Transition } from '../../handoff/next.js';
export type { NextPlan, Promotion } from '../../handoff/plan.js';
export type { Advice } from '../../insight/advice.js';
export type { SessionFigures, Spread, Stats } from '../../insight/figures.js';
export type { Report, ReportOptions } from '../../insight/report/write.js';
export type { StatsOptions } from '../../insight/stats.js';
export type { AgentStatus, Status } from '../../insight/status.js';
export type { SessionOutcome } from '../../sessions/outcome.js';
export type { Problem } from '../../sessions/scan.js';

export const status = operation(picturing.status, { guard });
export const statusline = operation(condensing.statusline, { guard });
export const next = operation(handingOver.next, {
  guard,
  topic: text,
  options: options({
    note: text,
    promote: listOf(shape({ artifact: text, destination: optional(text) })),
    carry: texts,
    approve: callback,
  }),
});
export const stats = operation(counting.stats, { guard, options: options({ since: moment }) });
export const report = operation(reporting.report, {
  guard,
  options: options({ since: moment, out: text, conversations: flag }),
});
