import { named, startingWith, type TypedText, type Wording } from '../wording.js';

const SHELL_COMMAND = /^\s*<user_shell_command>\s*<command>([\s\S]*?)<\/command>([\s\S]*)$/;

export const wording: Wording = {
  openings: startingWith(
    'Warning: apply_patch was requested via ',
    'Warning: The maximum number of unified exec processes',
    'Warning: Your account was flagged for potentially',
    'Another language model started to solve this problem',
    String.raw`# AGENTS\.md instructions(?: for |\n|$)`,
  ),
  elements: named(
    'environment_context|user_instructions|turn_aborted|skill|user_action|user_shell_command',
    'subagent_notification|agent_message_board_notification|hook_prompt|recommended_plugins',
    'goal_context|codex_internal_context',
  ),
  preamble:
    /^\s*# (?:Context from my IDE setup|Files mentioned by the user|In app browser):[\s\S]*?\n## My request(?: for Codex)?:/,
  commands: { markup: /<user_shell_command>/, read: readCommand },
};

function readCommand(text: string): TypedText | undefined {
  const [, command, output = ''] = SHELL_COMMAND.exec(text) ?? [];
  return command === undefined
    ? undefined
    : { typed: `!${command.trim()}`, added: output.replace('</user_shell_command>', '') };
}
