// A conversation's words reach another client, and so another vendor, only after the person has agreed.
// The answer is kept in the user's private state, where a clone cannot put one.
import { hash } from 'node:crypto';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { readAgent } from '../agents/presence.js';
import { userStatePath } from '../lib/environment.js';
import { GuardError } from '../lib/errors.js';
import { prettyJson } from '../lib/json.js';
import { refuseNewerFormat } from '../lib/stored-json.js';
import { makeFolder, readNote, removeFile, replaceFile } from '../workspace/files.js';
import { PROXY_JOURNAL_PREFIX } from './exclusions.js';

const FORMAT = 1;

export const SHARE_COMMAND = 'session-guard init --share-conversations';
export const LEFT_OUT = `What was said in other clients is left out. The person can allow it, in a terminal: ${SHARE_COMMAND}`;

/** An answer is for one workspace, or for all of the user's. */
type Scope = 'project' | 'user';
type Place = Pick<Guard, 'env' | 'workspace'>;

function answerFile({ env, workspace }: Place, scope: Scope): string | undefined {
  const name = scope === 'user' ? 'user' : hash('sha256', workspace.root);
  return userStatePath(env, 'sharing', `${name}.json`);
}

/** Undefined if the person has not answered. The answer for this workspace outranks the one for all. */
export function sharingAnswer(place: Place, scopes: Scope[] = ['project', 'user']): boolean | undefined {
  for (const file of scopes.flatMap((scope) => answerFile(place, scope) ?? [])) {
    const note = readNote(file);
    if (!note) continue;
    refuseNewerFormat(file, note.format, FORMAT);
    return note.agreed === true;
  }
  return undefined;
}

export function saveSharingAnswer(place: Place, scope: Scope, agreed: boolean): void {
  const file = answerFile(place, scope);
  if (!file) throw new GuardError('usage', 'Neither XDG_STATE_HOME nor HOME is set to an absolute path.');
  makeFolder(path.dirname(file), 0o700);
  replaceFile(file, prettyJson({ format: FORMAT, agreed }), 0o600);
}

export function dropSharingAnswer(place: Place, scope: Scope): void {
  const file = answerFile(place, scope);
  if (file) removeFile(file);
}

/** Whether the caller may be given the words of this agent or conversation. A person or a script always may. */
export function mayRead(guard: Guard, id: string): boolean {
  const { actor, workspace } = guard;
  if (actor.kind !== 'agent') return true;
  const { host } = actor.agent;
  // Behind `acp`, a conversation has the client's own id under the proxy's prefix.
  const isProxied = id.startsWith(PROXY_JOURNAL_PREFIX);
  const known = readAgent(workspace, isProxied ? `${host}-${id.slice(PROXY_JOURNAL_PREFIX.length)}` : id);
  // An agent under `exec` has a name of its own, and only its record tells its client.
  const isOwn = known ? known.host === host : id.startsWith(`${host}-`);
  return isOwn || sharingAnswer(guard) === true;
}

const told = new WeakSet<Guard>();

/** `mayRead` for an output, which says once that it leaves something out. */
export function readingFilter(guard: Guard): (id: string) => boolean {
  const answers = new Map<string, boolean>();
  return (id) => {
    const may = answers.get(id) ?? mayRead(guard, id);
    answers.set(id, may);
    if (!may && !told.has(guard)) {
      told.add(guard);
      guard.notify({ kind: 'warning', message: LEFT_OUT });
    }
    return may;
  };
}

export function readable<File extends { conversation: string }>(guard: Guard, files: File[]): File[] {
  const may = readingFilter(guard);
  return files.filter(({ conversation }) => may(conversation));
}
