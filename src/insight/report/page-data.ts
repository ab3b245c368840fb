import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { maskerFor } from '../../changes/masking.js';
import type { Reviews } from '../../changes/review.js';
import { isObject } from '../../lib/json.js';
import { maskSecrets } from '../../lib/secrets.js';
import { printable } from '../../lib/text.js';
import { formatDuration } from '../../lib/time.js';
import { type Stats, statsOf } from '../figures.js';
import type { Period } from '../period.js';
import { Allowance } from './allowance.js';
import { eventsAllowedEach } from './events.js';
import { type PageSession, pageSession, type SizeLimits } from './page-session.js';
import { type Warnings, warningsOf } from './warnings.js';

/** Over all sessions. */
const MOST_CHARACTERS = { explanations: 2_000_000, artifacts: 5_000_000, conversations: 20_000_000 };

/** All that the page's script is given. */
export interface PageData {
  workspace: string;
  generatedAt: string;
  figures: Omit<Stats, 'perSession'> & { medianLength?: string };
  warnings: Warnings;
  /** Oldest first. */
  sessions: PageSession[];
}

/** Asking for conversations or for changes also includes the text of artifacts. */
export function pageData(
  guard: Guard,
  period: Period,
  asked: { conversations?: boolean; changes?: boolean },
  reviews: Reviews,
): PageData {
  const { perSession: _, ...figures } = statsOf(period);
  const { median } = figures.lengthMs;
  const limits: SizeLimits = {
    eventsEach: eventsAllowedEach(period.records.map(({ tally }) => tally.events)),
    explanations: new Allowance(MOST_CHARACTERS.explanations),
    conversations: asked.conversations ? new Allowance(MOST_CHARACTERS.conversations) : undefined,
    contents:
      asked.conversations || asked.changes
        ? { allowance: new Allowance(MOST_CHARACTERS.artifacts), mask: maskerFor(guard.workspace) }
        : undefined,
  };
  return {
    workspace: path.basename(guard.workspace.root),
    generatedAt: guard.now().toISOString(),
    figures: {
      ...figures,
      medianLength: median === null ? undefined : formatDuration(median),
      refusedAgents: figures.refusedAgents.map(({ agent, count }) => ({ agent: shortName(agent), count })),
    },
    warnings: warningsOf(guard, period),
    // The latest sessions are built first, so that the size limits cut the oldest.
    sessions: period.records
      .toReversed()
      .map((record) => pageSession(guard, record, limits, reviews))
      .reverse(),
  };
}

/** Every string leaves through here, so that no field can be missed by the masking, or by `blank`. */
export function serialise(data: PageData, blank: (text: string) => string): string {
  const cleaned = new Map<string, string>();
  // A replacer function would make `JSON.stringify` several times slower than this copy does.
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(clean);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, held]) => [key, clean(held)]));
    if (typeof value !== 'string') return value;
    const text = cleaned.get(value) ?? printable(maskSecrets(blank(value)).replaceAll('\r\n', '\n'));
    cleaned.set(value, text);
    return text;
  };
  const json = JSON.stringify(clean(data));
  // With no `<`, nothing in it can end the script element that holds it, or open a comment there.
  return json.replaceAll('<', '\\u003c');
}
