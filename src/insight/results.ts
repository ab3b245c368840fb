import { type SessionJson, sessionJson } from '../sessions/session.js';
import type { Report } from './report/write.js';
import type { Status } from './status.js';

export interface StatusJson extends Omit<Status, 'active' | 'previous'> {
  active: SessionJson | null;
  previous?: SessionJson;
}

export function statusJson({ active, previous, problems, ...rest }: Status): StatusJson {
  return {
    active: active ? sessionJson(active) : null,
    problems,
    ...rest,
    previous: previous && sessionJson(previous),
  };
}

export function statuslineJson(line: string): { line: string } {
  return { line };
}

/** `opened` is there only if a browser was asked for. */
export function reportJson(report: Report, opened: boolean | undefined): Report & { opened?: boolean } {
  return { ...report, opened };
}
