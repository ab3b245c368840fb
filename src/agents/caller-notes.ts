// A hook knows which agent is calling and a command does not, since a subagent's shell can look like its parent's.
// So the hook leaves a caller note in `state/tickets/` before the call, and the command picks it up.
import path from 'node:path';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { createNote, listFolder, readNote, removeFile, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

export interface CallerNote {
  agent: AgentIdentity;
  verb: string;
  operands: string[];
  at: number;
}

/** Long enough for a person to get round to a permission prompt. */
const VALID_FOR_MS = 30 * 60_000;
/** A call that the person declined leaves its note behind, and must not hold others up for long. */
const EXCLUSIVE_FOR_MS = 60_000;

export function leaveCallerNote(workspace: Workspace, note: CallerNote): void {
  const key = quickHash(JSON.stringify([note.agent.id, note.verb, note.operands]));
  writeNote(stateFile(workspace, 'tickets', key), note);
}

/**
 * For a command whose outcome depends on who ran it. Two agents running the very same one could pick up each other's
 * notes, so only one may have a note at a time. Returns the other agent if there is one.
 */
export function leaveExclusiveCallerNote(workspace: Workspace, note: CallerNote): AgentIdentity | undefined {
  const file = stateFile(workspace, 'tickets', quickHash(JSON.stringify([note.verb, note.operands])));
  if (createNote(file, note)) return undefined;
  const other = readNote<CallerNote>(file);
  if (other && other.agent.id !== note.agent.id && note.at - other.at < EXCLUSIVE_FOR_MS) return other.agent;
  writeNote(file, note);
  return undefined;
}

/** Newest first. */
function readCallerNotes({ state }: Workspace): { file: string; note: CallerNote }[] {
  const files = listFolder(path.join(state, 'tickets')).filter(({ name }) => !name.startsWith('.'));
  return files
    .flatMap(({ name }) => {
      const file = path.join(state, 'tickets', name);
      const note = readNote<CallerNote>(file);
      return note?.agent ? [{ file, note }] : [];
    })
    .sort((a, b) => b.note.at - a.note.at);
}

/** Unexpired notes of this agent or its subagents, whose shells look identical. */
function notesMatching(workspace: Workspace, seeming: AgentIdentity): { file: string; note: CallerNote }[] {
  return readCallerNotes(workspace).filter(({ note: { agent, at } }) => {
    const related = seeming.id === '' || agent.id === seeming.id || agent.parent === seeming.id;
    return related && agent.host === seeming.host && Date.now() - at < VALID_FOR_MS;
  });
}

/** Identifies an agent whose shell has no id, if all matching notes are one agent's. */
export function onlyNotedCaller(workspace: Workspace, seeming: AgentIdentity): AgentIdentity | undefined {
  const agents = notesMatching(workspace, seeming).map(({ note }) => note.agent);
  return agents.every(({ id }) => id === agents[0]?.id) ? agents[0] : undefined;
}

export function takeCallerNote(
  workspace: Workspace,
  seeming: AgentIdentity,
  verb: string,
  operands: string[],
): AgentIdentity | undefined {
  const candidates = notesMatching(workspace, seeming).filter(({ note }) => note.verb === verb);
  const exact = candidates.filter(({ note }) => note.operands.join('\0') === operands.join('\0'));
  // The hook cannot always know what a word will expand to.
  return [...exact, ...candidates].find(({ file }) => removeFile(file))?.note.agent;
}

export function dropCallerNotes(workspace: Workspace, agentId: string): void {
  for (const { file, note } of readCallerNotes(workspace)) if (note.agent.id === agentId) removeFile(file);
}
