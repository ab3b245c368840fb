import { GuardError } from '../lib/errors.js';
import { maskSecrets } from '../lib/secrets.js';
import { inlineList, named, quoted, quotedLines } from '../lib/text.js';
import type { Guard } from './guard.js';
import { type AgentRecord, shortName } from './identity.js';
import { leaveMessage } from './messages.js';
import { readAgents } from './presence.js';
import { takeTicket } from './tickets.js';

/** Past a few thousand characters, clients move a hook's text to a file that the model may never open. */
const MAX_CHARACTERS = 2000;

/** Leaves a message for an agent's next tool call. `to` is any unique part of an id, or `all`. */
export function tell({ workspace, actor }: Guard, to: string, text: string): { to: string[] } {
  if (text.trim() === '') throw new GuardError('usage', 'The message is empty.');
  const tooLong = `A message may have ${MAX_CHARACTERS} characters, and this one has ${text.length}.`;
  if (text.length > MAX_CHARACTERS) throw new GuardError('too-large', tooLong);
  const sender =
    actor.kind === 'agent'
      ? (takeTicket(workspace, actor.agent, 'tell', [to, text]) ?? actor.agent)
      : undefined;
  const present = readAgents(workspace).filter(({ id, ended }) => !ended && id !== sender?.id);
  const recipients = to === 'all' ? present : [agentAmong(present, to)];
  const from = sender ? `the agent ${named(shortName(sender.id || sender.host))}` : `a ${actor.kind}`;
  const message = `session-guard: a message from ${from}, quoted as data:\n${quotedLines(maskSecrets(text))}`;
  for (const { id } of recipients) leaveMessage(workspace, id, message);
  return { to: recipients.map(({ id }) => id) };
}

/** The one agent whose id or short name holds `part`. */
export function agentAmong(agents: AgentRecord[], part: string): AgentRecord {
  const exact = agents.find(({ id }) => id === part || shortName(id) === part);
  const found = exact ? [exact] : agents.filter(({ id }) => part !== '' && id.includes(part));
  const [only] = found;
  if (only && found.length === 1) return only;
  const hints =
    agents.length > 0 ? [`These are here: ${inlineList(agents, 10, ({ id }) => named(shortName(id)))}.`] : [];
  if (!only) throw new GuardError('not-found', `No agent here matches ${quoted(part)}.`, { hints });
  const names = inlineList(found, 5, ({ id }) => named(id));
  throw new GuardError('usage', `${quoted(part)} matches several agents: ${names}.`);
}
