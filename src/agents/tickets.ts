// What a hook leaves under `state/` for another process to pick up: who runs a command, that a person approved it,
// and that installed hooks are running.
import { hash, randomBytes } from 'node:crypto';
import path from 'node:path';
import type { AgentIdentity } from '../hosts/hook-event.js';
import type { Environment } from '../lib/environment.js';
import { createNote, listFolder, readNote, removeFile, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { Actor } from './identity.js';

/**
 * A hook knows which agent is calling and a command does not, since a subagent's shell can look like its parent's.
 * So the hook leaves a ticket before the call, and the command takes it.
 */
export interface Ticket {
  agent: AgentIdentity;
  verb: string;
  operands: string[];
  at: number;
}

/** Long enough for a person to get round to a permission prompt. */
const VALID_FOR_MS = 30 * 60_000;
/** A call that the person declined leaves its ticket behind, and must not hold others up for long. */
const EXCLUSIVE_FOR_MS = 60_000;

export function leaveTicket(workspace: Workspace, ticket: Ticket): void {
  const key = quickHash(JSON.stringify([ticket.agent.id, ticket.verb, ticket.operands]));
  writeNote(stateFile(workspace, 'tickets', key), ticket);
}

/**
 * For a command whose outcome depends on who ran it. Two agents running the very same one could pick up each other's
 * tickets, so only one may have a ticket at a time. Returns the other agent if there is one.
 */
export function leaveExclusiveTicket(workspace: Workspace, ticket: Ticket): AgentIdentity | undefined {
  const file = stateFile(workspace, 'tickets', quickHash(JSON.stringify([ticket.verb, ticket.operands])));
  if (createNote(file, ticket)) return undefined;
  const other = readNote<Ticket>(file);
  if (other && other.agent.id !== ticket.agent.id && ticket.at - other.at < EXCLUSIVE_FOR_MS)
    return other.agent;
  writeNote(file, ticket);
  return undefined;
}

type StoredTicket = Ticket & { file: string };

/** Newest first. */
function readTickets({ state }: Workspace): StoredTicket[] {
  const files = listFolder(path.join(state, 'tickets')).filter(({ name }) => !name.startsWith('.'));
  return files
    .flatMap(({ name }) => {
      const file = path.join(state, 'tickets', name);
      const ticket = readNote<Ticket>(file);
      return ticket?.agent ? { ...ticket, file } : [];
    })
    .sort((a, b) => b.at - a.at);
}

/** Unexpired tickets of this agent or its subagents, whose shells look identical. */
function ticketsMatching(workspace: Workspace, seeming: AgentIdentity): StoredTicket[] {
  return readTickets(workspace).filter(({ agent, at }) => {
    const related = seeming.id === '' || agent.id === seeming.id || agent.parent === seeming.id;
    return related && agent.host === seeming.host && Date.now() - at < VALID_FOR_MS;
  });
}

/** Identifies an agent whose shell has no id, if all matching tickets are one agent's. */
export function onlyTicketHolder(workspace: Workspace, seeming: AgentIdentity): AgentIdentity | undefined {
  const agents = ticketsMatching(workspace, seeming).map(({ agent }) => agent);
  return agents.every(({ id }) => id === agents[0]?.id) ? agents[0] : undefined;
}

export function takeTicket(
  workspace: Workspace,
  seeming: AgentIdentity,
  verb: string,
  operands: string[],
): AgentIdentity | undefined {
  const candidates = ticketsMatching(workspace, seeming).filter((ticket) => ticket.verb === verb);
  const exact = candidates.filter((ticket) => ticket.operands.join('\0') === operands.join('\0'));
  // The hook cannot always know what a word will expand to.
  return [...exact, ...candidates].find(({ file }) => removeFile(file))?.agent;
}

export function dropTickets(workspace: Workspace, agentId: string): void {
  for (const { file, agent } of readTickets(workspace)) if (agent.id === agentId) removeFile(file);
}

// A program that runs an agent's hooks in its own process must know whether the client runs installed hooks as well.
// So it gives the client a token, and an installed hook creates a file named after that token when the conversation starts.

export const LAUNCH_VARIABLE = 'SESSION_GUARD_LAUNCH';

const launchFile = (workspace: Workspace, token: string): string =>
  stateFile(workspace, 'launches', quickHash(token));

export function markLaunched(workspace: Workspace, env: Environment): void {
  const token = env[LAUNCH_VARIABLE];
  if (token) writeNote(launchFile(workspace, token), {});
}

/** Whether an installed hook has run for the client that was given `token`. */
export function takeLaunchMarker(workspace: Workspace, token: string): boolean {
  return removeFile(launchFile(workspace, token));
}

// A client's dialog runs the command only if the person says yes. So the hook puts a secret into the command
// that the dialog shows: a command that arrives with it was approved, and after a No nobody ever has it.

export const APPROVAL_VARIABLE = 'SESSION_GUARD_APPROVAL';

const APPROVAL_FILE = 'approval.json';

const digest = (secret: string): string => hash('sha256', secret);

/** Returns the secret. Only its hash is stored, and the next question replaces it. */
export function offerApproval(workspace: Workspace, agent: string, run: string): string {
  const secret = randomBytes(12).toString('hex');
  writeNote(stateFile(workspace, APPROVAL_FILE), { digest: digest(secret), agent, run });
  return secret;
}

/**
 * The active period (see `activePeriodOf`) that this secret lets this agent end. A period never recurs, so the
 * secret works once.
 */
export function approvedRun({ state }: Workspace, agent: string, secret?: string): string | undefined {
  if (!secret) return undefined;
  const offer = readNote<{ digest: string; agent: string; run: string }>(path.join(state, APPROVAL_FILE));
  return offer?.digest === digest(secret) && offer.agent === agent ? offer.run : undefined;
}

/** The agent that ran this command. A subagent's shell can look like its parent's, so the hook's ticket decides. */
export function callerOf(
  { actor, workspace }: { actor: Actor; workspace: Workspace },
  verb: string,
  operands: string[],
): AgentIdentity | undefined {
  return actor.kind === 'agent'
    ? (takeTicket(workspace, actor.agent, verb, operands) ?? actor.agent)
    : undefined;
}
