// When an agent worked in a paused session. Its words are read from a transcript later, and filed by their times.
import path from 'node:path';
import { readNote, writeNote } from '../workspace/files.js';
import { fileKey } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

const FOLDER = 'paused-turns';
const MOST_KEPT = 50;

/** Times are in milliseconds. Only the last span can lack `to`. */
export interface TurnSpan {
  session: string;
  from: number;
  to?: number;
}

export function readTurnSpans({ state }: Workspace, agent: string): TurnSpan[] {
  const spans = readNote<{ spans?: TurnSpan[] }>(path.join(state, FOLDER, fileKey(agent)))?.spans;
  const isSpan = (span: TurnSpan | null): boolean => /^[^./\\][^/\\]*$/.test(span?.session ?? '');
  return Array.isArray(spans) ? spans.filter(isSpan) : [];
}

export function openTurnSpan(workspace: Workspace, agent: string, session: string, from: number): void {
  const spans = readTurnSpans(workspace, agent);
  const last = spans.at(-1);
  if (last?.session === session && last.to === undefined) return;
  const closed = spans.map((span) => ({ ...span, to: span.to ?? from }));
  // A subagent can be started again during one pause, after work elsewhere.
  save(workspace, agent, [...closed, { session, from: Math.max(from, closed.at(-1)?.to ?? 0) }]);
}

export function closeTurnSpan(workspace: Workspace, agent: string, endedAt: () => number): void {
  const spans = readTurnSpans(workspace, agent);
  const last = spans.pop();
  if (last && last.to === undefined) save(workspace, agent, [...spans, { ...last, to: endedAt() }]);
}

function save(workspace: Workspace, agent: string, spans: TurnSpan[]): void {
  writeNote(stateFile(workspace, FOLDER, fileKey(agent)), { spans: spans.slice(-MOST_KEPT) });
}
