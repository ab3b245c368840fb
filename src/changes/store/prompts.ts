// Prompts are kept apart from the log, one file each, so that forgetting a text rewrites only these. The
// command line that destroyed somebody's work is a conversation's words too, and is kept in the same way.
import path from 'node:path';
import type { AgentIdentity } from '../../hosts/hook-event.js';
import { asString } from '../../lib/json.js';
import { maskSecrets } from '../../lib/secrets.js';
import { listFolder, readNote, removeFile, statOf, uniqueToken, writeNote } from '../../workspace/files.js';
import { fileKey, quickHash } from '../../workspace/paths.js';
import type { Author } from '../rules/change.js';
import type { ChangeRecord } from './location.js';

/** A pasted log can be megabytes. */
const MAX_CHARACTERS = 20_000;
/** This much is kept of the prompt behind committed work that has expired. */
const EXCERPT_CHARACTERS = 200;
const COMMAND_CHARACTERS = 1000;

export interface Prompt {
  agent: string;
  parent?: string;
  text: string;
  /** Only the masked start of the prompt is left. */
  isExcerpt?: true;
}

function promptFile({ store }: ChangeRecord, id: string): string {
  return path.join(store, 'prompts', fileKey(id));
}

function agentFile({ store }: ChangeRecord, agent: string): string {
  return path.join(store, 'agents', fileKey(agent));
}

/** Notes what an agent is working on from here on. Without a text, it only begins a turn. */
export function setPrompt(
  record: ChangeRecord,
  { id: agent, parent }: AgentIdentity,
  text: string | undefined,
): void {
  const prompt = uniqueToken();
  // A subagent's task stays in the turn that gave it, even if the parent is prompted again meanwhile.
  const turn = (parent && currentWork(record, parent).turn) || quickHash(prompt).slice(-8);
  if (!text) {
    writeNote(agentFile(record, agent), { agent, turn });
    return;
  }
  removeFile(agentFile(record, agent));
  // The cut falls between words: half of a secret would no longer be recognised and masked.
  const kept =
    text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS).replace(/(?<!\S)\S*$/, '')}\u2026` : text;
  writeNote(promptFile(record, prompt), { agent, parent, text: kept } satisfies Prompt);
  writeNote(agentFile(record, agent), { agent, prompt, turn });
}

/** The id under which the command line of a change, or of a kept copy, is stored. */
export function commandId(change: string): string {
  return `command-${change}`;
}

export function saveCommand(record: ChangeRecord, change: string, by: AgentIdentity, line: string): void {
  const masked = maskSecrets(line);
  const text = masked.slice(0, COMMAND_CHARACTERS);
  const note: Prompt = { agent: by.id, parent: by.parent, text, ...(text !== masked && { isExcerpt: true }) };
  writeNote(promptFile(record, commandId(change)), note);
}

/** The ids of the prompt and the turn that an agent is working on. */
export function currentWork(
  record: ChangeRecord,
  agent: string,
  parent?: string,
): Pick<Author, 'prompt' | 'turn'> {
  const { prompt, turn } = readNote<Author>(agentFile(record, agent)) ?? {};
  return { prompt, turn: turn ?? (parent && currentWork(record, parent).turn) };
}

export function currentPrompt(record: ChangeRecord, agent: string): string | undefined {
  return currentWork(record, agent).prompt;
}

export function readPrompt(record: ChangeRecord, id: string): string | undefined {
  return asString(readNote(promptFile(record, id))?.text);
}

export function listPrompts(record: ChangeRecord): { id: string; isExcerpt: boolean }[] {
  return listFolder(path.join(record.store, 'prompts')).map(({ name: id }) => ({
    id,
    isExcerpt: readNote<Prompt>(promptFile(record, id))?.isExcerpt === true,
  }));
}

/** Deletes a prompt that no change in the log refers to, or cuts it down to an excerpt. Needs the lock. */
export function expirePrompt(record: ChangeRecord, id: string, keepExcerpt: boolean): void {
  const file = promptFile(record, id);
  const prompt = keepExcerpt ? readNote<Prompt>(file) : undefined;
  if (typeof prompt?.text === 'string') {
    // Masked first, since the part of a secret that a cut leaves would not be recognised.
    const text = [...maskSecrets(prompt.text)].slice(0, EXCERPT_CHARACTERS).join('');
    writeNote(file, { ...prompt, text, isExcerpt: true });
  } else removeFile(file);
}

/** Passes every prompt through `edit`, where undefined deletes it. Returns how many it altered. */
export function editPrompts(
  record: ChangeRecord,
  edit: (prompt: Prompt, id: string) => string | undefined,
  dryRun = false,
): number {
  let altered = 0;
  for (const { name } of listFolder(path.join(record.store, 'prompts'))) {
    const file = promptFile(record, name);
    const stored = readNote<Prompt>(file);
    const prompt = { agent: '', ...stored, text: asString(stored?.text) ?? '' };
    const edited = edit(prompt, name);
    if (edited === prompt.text) continue;
    altered++;
    if (dryRun) continue;
    if (edited === undefined) removeFile(file);
    else writeNote(file, { ...prompt, text: edited });
  }
  return altered;
}

/** The ids of the prompts that agents are working on. The notes of agents last prompted before `since` are removed. */
export function currentPrompts({ store }: ChangeRecord, since: number): (string | undefined)[] {
  return listFolder(path.join(store, 'agents')).map(({ name }) => {
    const file = path.join(store, 'agents', name);
    if ((statOf(file)?.mtimeMs ?? 0) < since) removeFile(file);
    return readNote<{ prompt?: string }>(file)?.prompt;
  });
}
