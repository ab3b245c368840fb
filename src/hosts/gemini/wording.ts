import { named, startingWith, type TypedText, type Wording } from '../wording.js';

const SHELL_COMMAND =
  /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```(\n\nThis produced [\s\S]*)$/;

export const wording: Wording = {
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
