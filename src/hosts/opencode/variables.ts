/** The plugin sets these for each shell command, since OpenCode does not say whose command it is. */
export const CONVERSATION_VARIABLE = 'SESSION_GUARD_OPENCODE_ID';
export const PARENT_VARIABLE = 'SESSION_GUARD_OPENCODE_PARENT';
