// The functions of `history` that add to it or remove from it.
import * as z from 'zod/mini';
import type { Guard } from '../../agents/guard.js';
import type { ForgetReport } from '../../forget/erase.js';
import { forget as forgetInHistory } from '../../forget/operations.js';
import { appendMessages } from '../../history/journal/append.js';
import { replaceMessages } from '../../history/journal/replace.js';
import type { ConversationInfo, NewMessage } from '../../history/journal/types.js';
import * as transcripts from '../../history/sync.js';
import { decodeText } from '../../lib/encoding.js';
import { GuardError } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import { syncText } from '../cli/views/history.js';
import { operation } from '../define.js';
import { argument, callback, option, optional, text, textOrNull, texts } from '../fields.js';

/** A conversation's id, alone or with the details to store in its journal. */
export type ConversationRef = string | (Partial<ConversationInfo> & { conversation: string });

const name = z.string().check(z.minLength(1));
const conversationInfo = z.object({
  conversation: name,
  source: optional(name),
  agent: optional(name),
  parent: optional(name),
  cwd: optional(name),
});

/** Adds messages durably, and returns how many were new. An id that is there already is not added again. */
export const append = operation(
  (guard: Guard, conversation: ConversationRef, messages: NewMessage | NewMessage[]): number =>
    appendMessages(guard, infoOf(conversation), Array.isArray(messages) ? messages : [messages]),
);

/** Replaces the conversation's turns in the active session in one step. If it throws, nothing has changed. */
export const replace = operation(
  (guard: Guard, conversation: ConversationRef, messages: NewMessage[]): number =>
    replaceMessages(guard, infoOf(conversation), messages),
);

const importFiles = operation(transcripts.importFiles, {
  name: 'history import',
  summary: 'Add old transcripts, or folders of them, to the history',
  examples: [
    'session-guard history import ~/.codex/sessions/2026/03',
    'session-guard history import export.json',
  ],
  parameters: { paths: argument('<path...>', texts) },
  print: (report) => ({ json: report, text: syncText(report) }),
});

export { importFiles as import };

export const sync = operation(transcripts.sync, {
  name: 'history sync',
  summary: 'Record what is new in the transcripts once, and send it to the sinks',
  examples: ['session-guard history sync', 'session-guard history sync ~/.openclaw/agents/main/sessions'],
  parameters: { paths: argument('[path...]', texts) },
  print: (report) => ({ json: report, text: syncText(report) }),
});

export const forget = operation(forgetInHistory, {
  name: 'history forget',
  summary: 'Remove a text, or a whole conversation, from everything that the guard stores',
  examples: [
    'session-guard history forget - < leaked-key.txt',
    'session-guard history forget --conversation 7d3f21',
  ],
  parameters: {
    target: optional(z.object({ text: textOrNull, conversation: textOrNull }, 'must be an object')),
  },
  options: { dryRun: option('--dry-run', 'show the counts, and change nothing'), approve: callback },
  fields: {
    text: argument('[text...]', text),
    conversation: option('--conversation <conversation>', "forget this conversation and its subagents'"),
    yes: option('-y, --yes', 'do not ask; a script needs this'),
  },
  async run({ guard, input: { text, conversation, dryRun, yes }, prompt, terminal }) {
    const fromStdin = text === '-';
    const approve = (found: ForgetReport): Promise<boolean> => {
      // Once stdin has been read to its end, no answer can come from it.
      if (!prompt || fromStdin) throw needsYesError(found);
      prompt.say(forgetText(found));
      return prompt.confirm('Forget it? This cannot be undone.');
    };
    const target = {
      text: fromStdin ? decodeText(Buffer.concat(await terminal.io.stdin.toArray())) : text,
      conversation,
    };
    const report = await forgetInHistory(guard, target, { dryRun, approve: yes ? undefined : approve });
    return { json: report, text: forgetText(report) };
  },
});

function needsYesError(found: ForgetReport): GuardError {
  const message = `${forgetCounts(found)}\nNothing was changed, since there is no terminal to ask on.`;
  return new GuardError('usage', message, { hints: ['To go ahead, add --yes.'], facts: { ...found } });
}

function forgetCounts(report: ForgetReport): string {
  const { dryRun, messages, conversations, prompts, backups, documents, versions, undos } = report;
  const places = [
    `${plural(messages, 'message')} of ${plural(conversations.length, 'conversation')}`,
    plural(prompts, 'recorded prompt'),
    plural(backups.length, 'backup'),
    plural(documents.length, 'other file'),
  ];
  const [forgot, deleted, can] = dryRun
    ? ['Would forget', 'Would delete', 'could then']
    : ['Forgot', 'Deleted', 'can'];
  const changes = undos.map(({ id, path }) => `${id} in ${path}`);
  return [
    `${forgot} it in: ${places.join(', ')}.`,
    ...list(`${deleted} the recorded versions and kept copies that hold it, of:`, versions),
    ...list(`${deleted} these binary files and links from backups:`, report.removedFromBackups),
    ...list(`These changes ${can} no longer be undone:`, changes),
  ].join('\n');
}

function list(heading: string, items: string[]): string[] {
  return items.length > 0 ? [heading, ...items.map((item) => `  ${oneLine(item, 500)}`)] : [];
}

function forgetText(report: ForgetReport): string {
  const { files, sessionIds, transcripts, git, sinks, unreadable } = report.remaining;
  return [
    forgetCounts(report),
    ...list('Your own files hold it. While they do, their changes cannot be undone:', files),
    ...list("These sessions' ids spell it:", sessionIds),
    ...list("The clients' own files hold it:", transcripts),
    ...list('Git tracks these, so its history may hold it:', git),
    ...list('Sinks that were sent the conversation, and are told at their next flush:', sinks),
    ...list('Backups that could not be read:', unreadable),
    "The guard cannot clean the clients' own files or git's history. Replace any key that was in it.",
  ].join('\n');
}

function infoOf(given: ConversationRef): ConversationInfo {
  const { data } = conversationInfo.safeParse(typeof given === 'string' ? { conversation: given } : given);
  if (data) return { ...data, source: data.source ?? 'library' };
  throw new GuardError('usage', "A conversation's id, source, agent, parent and cwd must each be text.");
}
