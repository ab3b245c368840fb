/** The extension sets this for each shell command, since pi does not say whose command it is. */
export const CONVERSATION_VARIABLE = 'SESSION_GUARD_PI_ID';
