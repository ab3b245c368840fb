// The slash commands that `init` gives Claude Code.
import type { TypedCommand } from '../hook-event.js';
import type { SlashCommand } from '../host.js';

const COMMANDS: Record<TypedCommand, { description: string; hint: string }> = {
  'session-start': { description: 'Start a work session', hint: '<topic> [--force]' },
  'session-closeout': {
    description: 'Summarise, back up and end the active work session',
    hint: '[summary]',
  },
  'session-resume': {
    description: 'Reopen a paused or finished work session',
    hint: '<session id> [--force]',
  },
  'session-pause': {
    description: 'Set the active work session aside, to resume later',
    hint: '[session id]',
  },
};

const PLUGIN_PREFIX = 'session-guard:';

export const commands = { all: claudeCommands, matcher: commandMatcher };

export function typedCommandOf(name: string): TypedCommand | undefined {
  const bare = name.startsWith(PLUGIN_PREFIX) ? name.slice(PLUGIN_PREFIX.length) : name;
  return Object.hasOwn(COMMANDS, bare) ? (bare as TypedCommand) : undefined;
}

/**
 * Matches the bare `names`, and all of the plugin's prefixed ones. A person's own command must not be among
 * `names`: unless it sets `disable-model-invocation`, the model can make it look typed.
 */
function commandMatcher(names: string[]): string {
  return `^(${[...names, `${PLUGIN_PREFIX}(${Object.keys(COMMANDS).join('|')})`].join('|')})$`;
}

/** The hook carries a command out. Its text has no shell part, where the arguments would be pasted unquoted. */
function claudeCommands(): SlashCommand[] {
  return Object.entries(COMMANDS).map(([name, { description, hint }]) => ({
    name,
    file: `.claude/commands/${name}.md`,
    rivals: [`.claude/skills/${name}/SKILL.md`],
    text: `---
description: ${description}
argument-hint: "${hint}"
disable-model-invocation: true
---

The person typed /${name}. session-guard's hook carries that out, and its result comes with this message.
Tell the person that result in a sentence or two. Run nothing, and do not start work on the arguments.

If no result from session-guard came with this message, nothing was done. Say that its hooks did not answer, and
that \`session-guard doctor\` in a terminal tells why. Do not carry the command out yourself.
`,
  }));
}
