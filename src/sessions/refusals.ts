import path from 'node:path';
import type { Actor } from '../agents/identity.js';
import { GuardError, newerFormatError } from '../lib/errors.js';
import { maskSecrets } from '../lib/secrets.js';
import { commandWord, named, oneLine, quoted } from '../lib/text.js';
import { ARTIFACTS_FOLDER, METADATA_FILE } from '../workspace/layout.js';
import { shownFolder } from '../workspace/paths.js';
import { type Store, warnOnError } from '../workspace/store.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Denial } from './consent.js';
import type { NewEvent } from './event-types.js';
import { recordEvents } from './events.js';
import { METADATA_FORMAT, type Session, sessionJson } from './session.js';
import { logUnfiled } from './unfiled.js';

// Agents copy the commands that they are shown, so no text for an agent names one that overrides the guard.

const ASK_THE_PERSON =
  'Only a person can end or replace it, from their own terminal. Ask them if that is needed.';
const REPORT_BACK = 'Report back to the agent or person that started you.';

export function workHere(session: Session): string {
  return `Work in ${session.id}, and put artifacts under ${shownFolder(session.path, ARTIFACTS_FOLDER)}.`;
}

function options(actor: Actor, active: Session): string[] {
  const mayBeModel = actor.kind === 'agent' || (actor.kind === 'script' && actor.unattended);
  if (mayBeModel) return [workHere(active), ASK_THE_PERSON];
  const typed = actor.kind === 'person' && actor.via === 'slash-command';
  return [
    `Use the active session: its artifacts go under ${shownFolder(active.path, ARTIFACTS_FOLDER)}`,
    `Set it aside, to resume later: ${typed ? '/session-pause' : `session-guard pause ${commandWord(active.id)}`}`,
    `Close it out first: ${typed ? '/session-closeout' : `session-closeout ${commandWord(active.id)}`}`,
    typed
      ? 'Force: type the same command again with --force'
      : 'Force, from a terminal: session-start --force <topic> (it asks first)',
  ];
}

export function sessionActiveError(actor: Actor, active: Session, attempted: string): GuardError {
  const message = [
    'A session is already active.',
    `  Active:    ${active.id} (${actor.kind === 'agent' ? quoted(active.topic, 80) : oneLine(active.topic)})`,
    `  Attempted: ${oneLine(attempted)}`,
  ].join('\n');
  return new GuardError('session-active', message, {
    hints: options(actor, active),
    facts: { active: sessionJson(active), attempted },
  });
}

/** `doing` completes the sentence "may not …", as in `close out session-…`. */
export function notAllowedError(denial: Denial, doing: string, active: Session | undefined): GuardError {
  const stay = active ? [workHere(active)] : [];
  const [message, ...hints] = {
    subagent: [`A subagent may not ${doing}.`, ...stay, REPORT_BACK],
    agent: [`An agent may not ${doing}.`, ...stay, 'A person can, from their own terminal. Ask them.'],
    'not-owner': [`An agent may not ${doing}, which it did not start.`, ...stay, ASK_THE_PERSON],
    unidentified: [
      `While subagents are working, a script may not ${doing}: it could be one of theirs.`,
      ...stay,
    ],
    'no-person': [`Only a person, at a terminal or in an interactive client, may ${doing}.`],
    'agents-live': [
      `Agents are still working in the session, so a script may not ${doing} without naming it.`,
      'Give the id if this script started the session: `ensure --json` reports `created`.',
    ],
  }[denial];
  return new GuardError('not-allowed', message as string, { hints, facts: { denial } });
}

function repairHint(actor: Actor): string {
  return actor.kind === 'agent'
    ? 'Tell the person: they can repair this from their own terminal.'
    : 'See `session-guard doctor`, then repair with `session-guard doctor --fix`.';
}

export function severalActiveError(actor: Actor, active: Session, others: Session[]): GuardError {
  const list = [`  ${active.id} (in charge)`, ...others.map(({ id }) => `  ${id}`)].join('\n');
  const choices = options(actor, active);
  return new GuardError('several-active', `Several sessions are active, so none can be added:\n${list}`, {
    hints: actor.kind === 'agent' ? choices : [repairHint(actor), ...choices.slice(0, 3)],
    facts: { active: sessionJson(active), others: others.map(({ id }) => id) },
  });
}

export function damagedError(actor: Actor, { path, defect }: Session): GuardError {
  const file = shownFolder(path) + METADATA_FILE;
  if (defect?.kind === 'newer') return newerFormatError(file, defect.detail, METADATA_FORMAT);
  const effect = defect?.mayBeActive ? ', and that session counts as active until it is repaired' : '';
  const message = `${file} cannot be read (${defect?.detail})${effect}.`;
  return new GuardError('damaged', message, { hints: [repairHint(actor)] });
}

export function unsettledError(id: string): GuardError {
  const message = `${named(id)} stopped being the active session outside session-guard, with no backup or log entry. An agent may not open a session until a person has settled that.`;
  return new GuardError('not-allowed', message, {
    hints: ['Tell the person: they can settle this from their own terminal.'],
    facts: { denial: 'agent', unsettled: id },
  });
}

export function noActiveSessionError(paused: Session[] = []): GuardError {
  const resumable = paused.slice(-3).map(({ id }) => `${named(id)} is paused.`);
  const hints = ['Start one with: session-start <topic>', ...resumable];
  return new GuardError('no-active-session', 'No session is active.', { hints });
}

export function consentVoidError(): GuardError {
  return new GuardError('consent-void', 'The active session changed in the meantime, so nothing was done.', {
    hints: ['See what is active now with: session-guard status'],
  });
}

export function declinedError(outcome = 'Nothing was changed.'): GuardError {
  return new GuardError('declined', `Cancelled. ${outcome}`);
}

/** An error as one piece of text, for a client that has no place for hints. */
export function errorText({ message, hints }: GuardError): string {
  return [`session-guard: ${message}`, ...hints.map((hint) => `- ${hint}`)].join('\n');
}

const MAX_CHARACTERS = 1000;

/** Adds a refused write or command to the session's event log or, with none active, to that of the next. */
export function logRefusal(
  store: Store,
  session: Session | undefined,
  refusal: { agent: string; path?: string; reason: string; message: string },
): void {
  const message = messageForEventLog(store.workspace, refusal.message);
  const event: NewEvent = { type: 'refused', ...refusal, message };
  if (session) recordEvents(store, session, event);
  else warnOnError(store, () => logUnfiled(store, event));
}

/**
 * A refusal's words as the event log keeps them: masked, and with paths relative to the workspace. The lines that it
 * quotes from a file are left out, since the log holds no file contents.
 */
export function messageForEventLog({ root }: Workspace, message: string): string {
  const own = message.replace(/(?:\n> .*)+/g, '\n(quoted lines left out)');
  // In a workspace at the top of a disk, the root is every separator.
  const text = maskSecrets(path.dirname(root) === root ? own : own.replaceAll(root + path.sep, ''));
  return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;
}
