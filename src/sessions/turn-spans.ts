// When an agent worked in a paused session. Its words are read from a transcript later, and filed by their times.
import type { AgentRecord, TurnSpan } from '../agents/identity.js';
import { amendAgent, readAgent } from '../agents/presence.js';
import type { Workspace } from '../workspace/workspace.js';

const MOST_KEPT = 50;

export function readTurnSpans(workspace: Workspace, agent: string): TurnSpan[] {
  return spansOf(readAgent(workspace, agent));
}

function spansOf(record: AgentRecord | undefined): TurnSpan[] {
  const namesSession = (span: TurnSpan | null): boolean => /^[^./\\][^/\\]*$/.test(span?.session ?? '');
  return Array.isArray(record?.pausedTurns) ? record.pausedTurns.filter(namesSession) : [];
}

export function openTurnSpan(workspace: Workspace, agent: string, session: string, from: number): void {
  amendAgent(workspace, agent, (record) => {
    const spans = spansOf(record);
    const last = spans.at(-1);
    if (last?.session === session && last.to === undefined) return {};
    const earlier = closed(spans, from);
    // A subagent can be started again during one pause, after work elsewhere.
    const span = { session, from: Math.max(from, earlier.at(-1)?.to ?? 0) };
    return { pausedTurns: [...earlier, span].slice(-MOST_KEPT) };
  });
}

export function closeTurnSpan(workspace: Workspace, agent: string, endedAt: number): void {
  if (readTurnSpans(workspace, agent).some(({ to }) => to === undefined))
    amendAgent(workspace, agent, (record) => ({ pausedTurns: closed(spansOf(record), endedAt) }));
}

function closed(spans: TurnSpan[], endedAt: number): TurnSpan[] {
  return spans.map((span) => ({ ...span, to: span.to ?? endedAt }));
}
