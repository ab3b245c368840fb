import * as handingOver from '../guard/next.js';
import * as reporting from '../guard/report.js';
import * as counting from '../guard/stats.js';
import * as picturing from '../guard/status.js';
import * as condensing from '../guard/statusline.js';
import { callback, flag, guard, listOf, moment, optional, options, shape, text, texts } from './arguments.js';
import { operation } from './operation.js';

export type { Advice } from '../core/advice.js';
export type { NextOptions, Transition } from '../guard/next.js';
export type { NextPlan, Promotion } from '../guard/next-plan.js';
export type { Report, ReportOptions } from '../guard/report.js';
export type { StatsOptions } from '../guard/stats.js';
export type { AgentStatus, Status } from '../guard/status.js';
export type { SessionFigures, Spread, Stats } from '../report/figures.js';
export type { SessionOutcome } from '../sessions/outcome.js';
export type { Problem } from '../sessions/roster.js';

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
