import { type SessionJson, sessionJson } from '../sessions/session.js';
import type { Finding } from './findings.js';
import type { Fix } from './fix.js';
import type { Merge } from './merge.js';
import type { Restoration } from './restore.js';

export function doctorJson(problems: Finding[]): { problems: Finding[] } {
  return { problems };
}

export interface FixJson extends Pick<Fix, 'repairs'> {
  /** The id of the session that is active afterwards. */
  kept: string | null;
  dryRun: boolean;
  problems: Finding[];
}

export function fixJson({ repairs, kept, remaining }: Fix, dryRun = false): FixJson {
  return { repairs, kept: kept?.id ?? null, dryRun, problems: remaining };
}

export interface MergeJson extends Pick<Merge, 'merged' | 'moves'> {
  into: SessionJson;
  backup: string | null;
  dryRun: boolean;
}

export function mergeJson({ merged, into, moves, backup }: Merge, dryRun = false): MergeJson {
  return { merged, into: sessionJson(into), moves, backup: backup ?? null, dryRun };
}

export function restoreJson(
  restoration: Restoration,
): Omit<Restoration, 'session'> & { session: SessionJson } {
  return { ...restoration, session: sessionJson(restoration.session) };
}
