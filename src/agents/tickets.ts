// A hook knows which agent is calling and a command does not, since a subagent's shell can look like its parent's.
// So the hook leaves a ticket in `state/tickets/` before the call, and the command picks it up.
import path from 'node:path';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { createNote, listFolder, readNote, removeFile, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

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

/** Newest first. */
function readTickets({ state }: Workspace): { file: string; ticket: Ticket }[] {
  const files = listFolder(path.join(state, 'tickets')).filter(({ name }) => !name.startsWith('.'));
  return files
    .flatMap(({ name }) => {
      const file = path.join(state, 'tickets', name);
      const ticket = readNote<Ticket>(file);
      return ticket?.agent ? [{ file, ticket }] : [];
    })
    .sort((a, b) => b.ticket.at - a.ticket.at);
}

/** Unexpired tickets of this agent or its subagents, whose shells look identical. */
function ticketsMatching(workspace: Workspace, seeming: AgentIdentity): { file: string; ticket: Ticket }[] {
  return readTickets(workspace).filter(({ ticket: { agent, at } }) => {
    const related = seeming.id === '' || agent.id === seeming.id || agent.parent === seeming.id;
    return related && agent.host === seeming.host && Date.now() - at < VALID_FOR_MS;
  });
}

/** Identifies an agent whose shell has no id, if all matching tickets are one agent's. */
export function onlyTicketHolder(workspace: Workspace, seeming: AgentIdentity): AgentIdentity | undefined {
  const agents = ticketsMatching(workspace, seeming).map(({ ticket }) => ticket.agent);
  return agents.every(({ id }) => id === agents[0]?.id) ? agents[0] : undefined;
}

export function takeTicket(
  workspace: Workspace,
  seeming: AgentIdentity,
  verb: string,
  operands: string[],
): AgentIdentity | undefined {
  const candidates = ticketsMatching(workspace, seeming).filter(({ ticket }) => ticket.verb === verb);
  const exact = candidates.filter(({ ticket }) => ticket.operands.join('\0') === operands.join('\0'));
  // The hook cannot always know what a word will expand to.
  return [...exact, ...candidates].find(({ file }) => removeFile(file))?.ticket.agent;
}

export function dropTickets(workspace: Workspace, agentId: string): void {
  for (const { file, ticket } of readTickets(workspace)) if (ticket.agent.id === agentId) removeFile(file);
}
