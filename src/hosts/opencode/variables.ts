/** Under version 1 the plugin sets these for each shell command, since OpenCode does not say whose command it is. */
export const CONVERSATION_VARIABLE = 'SESSION_GUARD_OPENCODE_ID';
export const PARENT_VARIABLE = 'SESSION_GUARD_OPENCODE_PARENT';

/**
 * Version 2 tells the shell whose it is, but not the plugin. So the plugin lists every running subagent, as
 * `<id>:<parent's id>` with spaces between.
 */
export const SUBAGENTS_VARIABLE = 'SESSION_GUARD_OPENCODE_SUBAGENTS';
