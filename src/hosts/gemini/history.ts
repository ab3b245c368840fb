import path from 'node:path';
import { asString, type JsonObject, objectOf, objectsOf } from '../../lib/json.js';
import { readText } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import type { ClientHistory } from '../client.js';
import { note, speech, textOf, thought, toolCall, toolResult } from '../message.js';
import { type RecordFormat, type Turn, timeOf, turnsOf } from '../transcript-format.js';
import { named, shellCommands, startingWith, type Wording, withoutElements } from '../wording.js';

const gemini: RecordFormat = {
  source: 'gemini',
  timed: true,
  recognises: ({ sessionId, projectHash }) => Boolean(asString(sessionId) && asString(projectHash)),
  read(record, state, file) {
    if (gemini.recognises(record)) {
      const folder = path.dirname(file);
      const nested = record.kind === 'subagent';
      state.id = asString(record.sessionId);
      state.parent =
        nested && path.basename(path.dirname(folder)) === 'chats' ? path.basename(folder) : undefined;
      state.label = nested ? 'subagent' : undefined;
      state.cwdHash = asString(record.projectHash);
      state.cwd = readText(path.join(folder, nested ? '../..' : '..', '.project_root'))?.trim();
    }
    // Older versions keep the messages in the header, and `$set` can restate them all.
    return [record, ...objectsOf(record.messages ?? objectOf(record.$set).messages)].flatMap(messageTurns);
  },
};

/** A message is written again whenever it gains something, so each of its parts has a key of its own. */
function messageTurns(message: JsonObject): Turn[] {
  const id = asString(message.id);
  const at = timeOf(message.timestamp);
  if (!id) return [];
  const parts = Array.isArray(message.content) ? message.content : [message.content];
  const text = textOf(parts.filter((part) => !objectOf(part).thought));
  if (message.type === 'user') return turnsOf(id, at, [speech('user', withoutContext(text))]);
  if (message.type !== 'gemini') return turnsOf(id, at, [note(text)]);
  const thoughts = objectsOf(message.thoughts).map(({ subject, description }) =>
    thought([subject, description]),
  );
  const calls = objectsOf(message.toolCalls).flatMap(({ id: call, name, args, result }, index) => {
    const response = objectOf(objectOf(objectsOf(result)[0]?.functionResponse).response);
    const outcome = toolResult(response.output ?? response.error, name);
    return turnsOf(`${id} call ${asString(call) ?? index}`, at, [toolCall(name, args), outcome]);
  });
  return [
    ...turnsOf(`${id} thought`, at, thoughts),
    ...turnsOf(`${id} ${quickHash(text.trim())}`, at, [speech('assistant', text)]),
    ...calls,
  ];
}

/** The client puts its own context, and that of hooks, into the person's messages. */
function withoutContext(text: string): string {
  if (text.startsWith('<session_context>')) return '';
  return text.includes('<hook_context>') ? withoutElements(text, 'hook_context') : text;
}

const SHELL_COMMAND =
  /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```(\n\nThis produced [\s\S]*)$/;

const wording: Wording = {
  openings: startingWith(
    String.raw`System: (?:Please continue\.\s*$|Potential loop detected)`,
    "Here is (?:a summary of changes in )?the user's editor context",
    String.raw`This is the Gemini CLI\. We are setting up the context`,
  ),
  elements: named('state_snapshot'),
  section: ['--- Content from referenced files ---', '--- End of content ---'],
  commands: shellCommands(/I ran the following shell/, SHELL_COMMAND),
};

export const history: ClientHistory = {
  places: [{ home: '', variable: 'GEMINI_CLI_HOME', folder: '.gemini/tmp' }],
  records: { gemini },
  wording,
  // There is no event for a subagent's end, so its transcript is read with its parent's.
  live: { subagentFolder: (id) => id },
  // A conversation's file is named after the start of its id, and its subagents' folder after all of it.
  belongsWith: (stem, name) => /^[\da-f-]{36}$/.test(name) && stem.endsWith(`-${name.slice(0, 8)}`),
};
