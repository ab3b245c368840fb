import { messageOf } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import type { SinkConfig } from '../../workspace/config/sinks.js';
import type { SinkContext } from './approval.js';

export interface SinkReport {
  name: string;
  /** How many messages this flush delivered. */
  sent: number;
  /** Why it stopped short. What it did not send waits for the next flush. */
  error?: string;
}

/** `watch` flushes again and again, and should tell of an outage once. */
const lastErrors = new WeakMap<SinkConfig, string | undefined>();

/**
 * Sends each enabled sink, or those of them in `names`, the messages that it lacks. A failure is a warning
 * and a line of the report, and is never thrown.
 */
export async function flushSinks(context: SinkContext, names?: string[]): Promise<SinkReport[]> {
  const sinks = context.config.sinks.filter(({ name }) => !names || names.includes(name));
  const reports = await Promise.all(sinks.map((sink) => flushSink(context, sink)));
  return reports.filter((report) => report !== undefined);
}

async function flushSink(context: SinkContext, sink: SinkConfig): Promise<SinkReport | undefined> {
  const report: SinkReport = { name: sink.name, sent: 0 };
  try {
    const { approvalOf } = await import('./approval.js');
    const approval = approvalOf(context, sink);
    if (approval === 'disabled') return undefined;
    // An approval is of one definition, so of the sinks that share a name only that one runs.
    const sameName = context.config.sinks.filter(({ name }) => name === sink.name);
    if (sink !== (sameName.find((other) => approvalOf(context, other) === 'enabled') ?? sameName[0]))
      return undefined;
    if (approval === 'changed') throw new Error('its definition has changed since a person enabled it');
    const { drain } = await import('./drain.js');
    await drain(context, sink, (count) => {
      report.sent += count;
    });
  } catch (error) {
    report.error = oneLine(messageOf(error), 400);
  }
  if (report.error && report.error !== lastErrors.get(sink)) {
    context.notify({ kind: 'warning', message: `Sink ${sink.name} is behind: ${report.error}` });
  }
  lastErrors.set(sink, report.error);
  return report;
}
