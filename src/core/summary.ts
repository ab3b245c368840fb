import type { EndReason } from './lifecycle.js';
import type { Session } from './session.js';
import { markdownText, plural } from './text.js';
import { formatDuration, localParts } from './time.js';

export interface SummaryFacts {
  session: Session;
  reason: EndReason;
  endedAt: Date;
  /** What the person or agent gave as `--summary`. It is Markdown, and is kept as written. */
  note?: string;
  /** Paths under `artifacts/`. */
  artifacts: string[];
}

export function openingSummary(id: string, topic: string): string {
  return `# ${markdownText(topic)}\n\nSession: ${id}\n`;
}

function overview({ session, reason, endedAt, artifacts }: SummaryFacts): string[] {
  const length = session.createdAt
    ? formatDuration(endedAt.getTime() - Date.parse(session.createdAt))
    : 'unknown';
  return [
    `- Topic: ${markdownText(session.topic)}`,
    `- Ended: ${reason}, after ${length}`,
    `- ${plural(artifacts.length, 'artifact')}`,
  ];
}

/** The section that an ending adds to `session-summary.md`. */
export function closingSummary(facts: SummaryFacts): string {
  const note = facts.note ? [facts.note, ''] : [];
  return ['## Closeout', '', ...note, ...overview(facts)].join('\n');
}

export function captainsLogEntry(facts: SummaryFacts): string {
  const heading = `## [${localParts(facts.endedAt).time.slice(0, 5)}] session-closeout`;
  return [heading, '', `- Session: ${markdownText(facts.session.id)}`, ...overview(facts)].join('\n');
}
