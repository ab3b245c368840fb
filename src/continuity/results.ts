import type { WorkSummary } from './summary.js';

/** For `show` and `closeout`. */
export function withSummaryJson<Json extends object>(
  json: Json,
  summary: WorkSummary,
): Json & { summary: WorkSummary } {
  return { ...json, summary };
}
