// Adding to the history, and removing from it.
import type { Readable } from 'node:stream';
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
import { acp as relay } from '../acp/run.js';
import { operation } from '../define.js';
import {
  argument,
  callback,
  option,
  optional,
  satisfying,
  signal,
  text,
  textOrNull,
  texts,
} from '../fields.js';

/** A conversation's id, alone or with the details to store in its journal. */
export type ConversationRef = string | (Partial<ConversationInfo> & { conversation: string });

const paths = argument('[path...]', texts);
const stream = satisfying('a stream', (value) => typeof Object(value).on === 'function');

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

export const importFiles = operation(transcripts.importFiles, {
  parameters: { paths: argument('<path...>', texts) },
  command: {
    name: 'history import',
    summary: 'Add old transcripts, or folders of them, to the history',
    examples: [
      'session-guard history import ~/.codex/sessions/2026/03',
      'session-guard history import export.json',
    ],
    run({ guard, input }) {
      const report = transcripts.importFiles(guard, input.paths);
      return { json: report, text: syncText(report) };
    },
  },
});

export const sync = operation(transcripts.sync, {
  parameters: { paths },
  command: {
    name: 'history sync',
    summary: 'Record what is new in the transcripts once, and send it to the sinks',
    examples: ['session-guard history sync', 'session-guard history sync ~/.openclaw/agents/main/sessions'],
    async run({ guard, input }) {
      const report = await transcripts.sync(guard, input.paths);
      return { json: report, text: syncText(report) };
    },
  },
});

export const watch = operation(transcripts.watch, {
  parameters: { paths },
  options: { signal, onPass: callback },
  command: {
    name: 'watch',
    summary: "Record transcripts as they are written; by default, this workspace's",
    examples: ['session-guard watch', 'session-guard watch ~/.openclaw/agents/main/sessions --json'],
    run({ guard, input, terminal }) {
      let isFirstPass = true;
      const onPass = (report: transcripts.SyncReport): void => {
        const lines = isFirstPass
          ? [`${syncText(report)} Watching for more; stop with Ctrl-C.`]
          : report.conversations.map(
              ({ conversation, added }) => `${oneLine(conversation, 200)}: ${plural(added, 'new message')}`,
            );
        isFirstPass = false;
        if (terminal.json) terminal.printJson({ ok: true, ...report });
        else terminal.write(`${lines.join('\n')}\n`);
      };
      return terminal.untilStopped((signal) => transcripts.watch(guard, input.paths, { signal, onPass }));
    },
  },
});

export const acp = operation(relay, {
  parameters: { argv: argument('<agent...>', texts) },
  options: {
    input: stream,
    output: stream,
    agent: option('--agent <name>', 'the name under which its work is recorded'),
    record: option('--no-record', "leave the recording to the agent's own hooks"),
    onSpawn: callback,
  },
  command: {
    name: 'acp',
    summary: 'Proxy between an ACP client and its agent, recording and restoring the conversation',
    examples: [
      'session-guard acp -- gemini --acp',
      "acpx --agent 'session-guard acp -- my-agent' sessions new",
    ],
    passThrough: true,
    run({ guard, input: { argv, agent, record }, terminal }) {
      const { stdin, stdout, stderr } = terminal.io;
      // A client that has gone must not end this process before the turn is saved.
      stdout.removeAllListeners('error');
      stderr.on('error', () => {});
      return terminal.superviseChild((onSpawn) =>
        relay(guard, argv, { agent, record, input: stdin, output: stdout, onSpawn }),
      );
    },
  },
});

export const forget = operation(forgetInHistory, {
  parameters: {
    target: optional(z.object({ text: textOrNull, conversation: textOrNull }, 'must be an object')),
  },
  options: { dryRun: option('--dry-run', 'show the counts, and change nothing'), approve: callback },
  command: {
    name: 'history forget',
    summary: 'Remove a text, or a whole conversation, from everything that the guard stores',
    examples: [
      'session-guard history forget - < leaked-key.txt',
      'session-guard history forget --conversation 7d3f21',
    ],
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
      const target = { text: fromStdin ? await readAll(terminal.io.stdin) : text, conversation };
      const report = await forgetInHistory(guard, target, { dryRun, approve: yes ? undefined : approve });
      return { json: report, text: forgetText(report) };
    },
  },
});

async function readAll(input: Readable): Promise<string> {
  return decodeText(Buffer.concat(await input.toArray()));
}

function needsYesError(found: ForgetReport): GuardError {
  const message = `${forgetCounts(found)}\nNothing was changed, since there is no terminal to ask on.`;
  return new GuardError('usage', message, { hints: ['To go ahead, add --yes.'], facts: { ...found } });
}

function forgetCounts({
  dryRun,
  messages,
  conversations,
  prompts,
  backups,
  documents,
  versions,
  undos,
}: ForgetReport): string {
  const places = [
    `${plural(messages, 'message')} of ${plural(conversations.length, 'conversation')}`,
    plural(prompts, 'recorded prompt'),
    plural(backups.length, 'backup'),
    plural(documents.length, 'other file'),
  ];
  return [
    `${dryRun ? 'Would forget' : 'Forgot'} it in: ${places.join(', ')}.`,
    ...list(
      `${dryRun ? 'Would delete' : 'Deleted'} the recorded versions and kept copies that hold it, of:`,
      versions,
    ),
    ...list(
      `These changes ${dryRun ? 'could then' : 'can'} no longer be undone:`,
      undos.map(({ id, path }) => `${id} in ${path}`),
    ),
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
    ...list('Sinks that were sent the conversation:', sinks),
    ...list('Backups that could not be read:', unreadable),
    "The guard cannot clean the clients' own files, git's history or a sink. Replace any key that was in it.",
  ].join('\n');
}

function syncText({ files, added, conversations }: transcripts.SyncReport): string {
  const gain =
    added > 0
      ? `${plural(added, 'new message')} in ${plural(conversations.length, 'conversation')}`
      : 'nothing new';
  return `Read ${plural(files, 'file')}: ${gain}.`;
}

function infoOf(given: ConversationRef): ConversationInfo {
  const {
    conversation,
    source = 'library',
    agent,
    parent,
    cwd,
  } = typeof given === 'string' ? { conversation: given } : { ...given };
  const fields = [conversation, source, ...[agent, parent, cwd].filter((value) => value !== undefined)];
  if (fields.some((value) => typeof value !== 'string' || value === '')) {
    throw new GuardError('usage', "A conversation's id, source, agent, parent and cwd must each be text.");
  }
  return { conversation, source, agent, parent, cwd };
}
