import type { ClientHistory } from '../client.js';
import { named, startingWith, type TypedText, type Wording } from '../wording.js';
import { gemini } from './transcript.js';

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
  commands: { markup: /I ran the following shell/, read: readCommand },
};

function readCommand(text: string): TypedText | undefined {
  const [, command, output = ''] = SHELL_COMMAND.exec(text) ?? [];
  return command === undefined ? undefined : { typed: `!${command.trim()}`, added: output };
}

export const history: ClientHistory = {
  places: [{ home: '', variable: 'GEMINI_CLI_HOME', folder: '.gemini/tmp' }],
  records: { gemini },
  wording,
  // There is no event for a subagent's end, so its transcript is read with its parent's.
  live: { subagentFolder: (id) => id },
  // A conversation's file is named after the start of its id, and its subagents' folder after all of it.
  belongsWith: (stem, name) => /^[\da-f-]{36}$/.test(name) && stem.endsWith(`-${name.slice(0, 8)}`),
};
