import type { Guard } from '../agents/guard.js';
import { type AgentPresence, isLive } from '../agents/identity.js';
import { readAgents, readRecentAgents } from '../agents/presence.js';
import { agentAmong } from '../agents/tell.js';
import { openRecord } from '../changes/open.js';
import { journalsOf } from '../history/journal/files.js';
import { mayRead, SHARE_COMMAND, sharingAnswer } from '../history/sharing.js';
import { type Exchange, lastExchanges } from '../history/speech.js';
import type { StartCause } from '../hosts/hook-event.js';
import type { Session } from '../sessions/session.js';
import { orWarn } from '../sessions/tolerant-reads.js';
import { currentTask, lastPrompts } from './current-task.js';
import { byFile, digestOf } from './digest.js';
import { type QuotedConversation, type WorkState, workText } from './rules/work-text.js';
import { todosOf } from './todos.js';

/** The whole briefing stays within 4,000 characters, with room for a warning that the hook may add to it. */
const MAX_CHARACTERS = 3700;
const MAX_PROMPTS = 5;
const NOT_HANDED_OVER = `This agent was told of the files and to-dos, but not what was said in the other client. To allow that from now on, run in a terminal: ${SHARE_COMMAND}`;

/** Adds to a main agent's briefing where the work stands. A part that cannot be read costs a warning. */
export function withWork(
  briefing: string,
  guard: Guard,
  session: Session,
  self: string,
  cause: StartCause,
): string {
  const work = workText(
    {
      files: byFile(digestOf(guard, session, openRecord).touches),
      todos: todosOf(guard, session),
      others: othersHere(guard, session, self),
      conversation: orWarn(guard, session, () => conversationToQuote(guard, session, self, cause)),
    },
    MAX_CHARACTERS - briefing.length - 1,
  );
  return work ? `${briefing}\n${work}` : briefing;
}

function othersHere(guard: Guard, session: Session, self: string): WorkState['others'] {
  const [now, taskOf] = [guard.now(), currentTask(guard, session)];
  return readRecentAgents(guard.workspace, now)
    .filter((agent) => agent.id !== self && !agent.subagent && isLive(agent, now))
    .map(({ id }) => ({ id, task: mayRead(guard, id) ? taskOf(id) : undefined }));
}

/** One agent's files and the end of its conversation, for an agent that is already open and takes the work over. */
export function handoffOf(guard: Guard, session: Session, part: string): { agent: string; handoff: string } {
  const agent = agentAmong(readAgents(guard.workspace), part);
  const files = byFile(digestOf(guard, session, openRecord).touches);
  const exchanges = guard.config.history ? exchangesOf(guard, session, agent) : [];
  const said = mayRead(guard, agent.id) ? { exchanges } : { exchanges: [], withheld: true as const };
  const state = {
    files: files.filter(({ agents }) => agents.includes(agent.id)),
    todos: todosOf(guard, session),
    conversation: exchanges.length > 0 ? { agent, own: false, ...said } : undefined,
  };
  return { agent: agent.id, handoff: workText(state, MAX_CHARACTERS) };
}

/** Only agents that this machine's hooks have seen are asked about, so a journal from a clone is never quoted. */
function conversationToQuote(
  guard: Guard,
  session: Session,
  self: string,
  cause: StartCause,
): QuotedConversation | undefined {
  if (!guard.config.history) return undefined;
  for (const agent of predecessors(cause, self, session.id, readAgents(guard.workspace))) {
    const exchanges = exchangesOf(guard, session, agent);
    if (exchanges.length === 0) continue;
    if (mayRead(guard, agent.id)) return { agent, own: agent.id === self, exchanges };
    if (sharingAnswer(guard) === undefined) guard.notify({ kind: 'warning', message: NOT_HANDED_OVER });
    return { agent, own: false, exchanges: [], withheld: true };
  }
  return undefined;
}

function exchangesOf(guard: Guard, session: Session, agent: AgentPresence): Exchange[] {
  // The prompt that a session was started for may have been given before it, and be unfiled.
  const exchanges = lastExchanges(journalsOf(guard.workspace, agent.id, [undefined, session]), MAX_PROMPTS);
  // A turn can fail before the client has written its prompt to the transcript.
  const prompt = agent.turn === 'failed' ? lastPrompts(guard)(agent.id) : undefined;
  const start = prompt?.trim().slice(0, 200);
  if (!start || exchanges.some((known) => known.prompt?.includes(start))) return exchanges;
  return [...exchanges, { at: agent.lastSeen, prompt }];
}

/**
 * The agents whose conversation a briefing may quote, best first. Conversations still running elsewhere are excluded.
 */
function predecessors(
  cause: StartCause,
  self: string,
  session: string,
  agents: AgentPresence[],
): AgentPresence[] {
  const own = agents.filter(({ id }) => id === self);
  if (cause === 'clear') return [];
  if (cause === 'compaction') return own;
  // A resumed conversation remembers its own words, and lacks only what was done while it was away.
  const since = (cause === 'resume' && own[0]?.endedAt) || '';
  return agents
    .filter((agent) => agent.id !== self && agent.session === session && !agent.subagent)
    .filter((agent) => (agent.ended || agent.turn === 'failed') && agent.lastSeen > since)
    .sort((a, b) => Date.parse(b.lastSeen) - Date.parse(a.lastSeen));
}
