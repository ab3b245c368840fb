// What each client makes of an answer, written from the client's side and apart from the adapters.
//   hear(answer)        { refusal, input, context }, as far as the client honours the answer
//   withInput           the payload of the call after the client has applied a rewrite
//   shellEnv(payload)   what the client puts in the shell of the agent behind the payload
//   silence             the answer that changes nothing
//   ignoresRewrite      the client runs a call as the model gave it, whatever the answer
//   dropsPromptContext  the client takes no text for the model with a prompt
//   entry               the host whose hook entries the client runs, if not its own

const withToolInput = (payload, input) => ({ ...payload, tool_input: input });

function hearClaude({ hookSpecificOutput: said = {} }) {
  const refusal = said.permissionDecision === 'deny' ? said.permissionDecisionReason : undefined;
  return { refusal, input: said.updatedInput, context: said.additionalContext };
}

const CODEX_KEYS = {
  PreToolUse: ['additionalContext', 'permissionDecision', 'permissionDecisionReason', 'updatedInput'],
  PostToolUse: ['additionalContext'],
  SessionStart: ['additionalContext'],
  SubagentStart: ['additionalContext'],
  UserPromptSubmit: ['additionalContext'],
};

function hearCodex(answer) {
  const { systemMessage: _, hookSpecificOutput: { hookEventName, ...said } = {}, ...others } = answer;
  const strange = Object.keys(said).filter((key) => !CODEX_KEYS[hookEventName]?.includes(key));
  if (strange.length > 0 || Object.keys(others).length > 0) throw new Error('Codex rejects an unknown key');
  if ((said.permissionDecision === 'allow') !== 'updatedInput' in said) {
    throw new Error('Codex takes `allow` and `updatedInput` only together');
  }
  return hearClaude(answer);
}

export const PROTOCOLS = {
  claude: {
    hear: hearClaude,
    withInput: withToolInput,
    shellEnv: ({ session_id }) => ({ CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: session_id }),
  },
  codex: {
    hear: hearCodex,
    withInput: withToolInput,
    shellEnv: ({ session_id, agent_id = session_id }) => ({
      CODEX_SESSION_ID: session_id,
      CODEX_THREAD_ID: agent_id,
    }),
  },
  gemini: {
    hear: ({ decision, reason, hookSpecificOutput: said = {} }) => ({
      refusal: decision === 'deny' ? reason : undefined,
      input: said.tool_input,
      context: said.hookEventName === 'BeforeTool' ? undefined : said.additionalContext,
    }),
    withInput: withToolInput,
    shellEnv: () => ({ GEMINI_CLI: '1' }),
  },
  opencode: {
    hear: ({ refuse, args, context }) => ({ refusal: refuse, input: args, context }),
    withInput: (payload, args) => ({ ...payload, output: { args } }),
    shellEnv: ({ session_id, parent_session_id = '' }) => ({
      OPENCODE: '1',
      SESSION_GUARD_OPENCODE_ID: session_id,
      SESSION_GUARD_OPENCODE_PARENT: parent_session_id,
    }),
  },
  qwen: {
    ignoresRewrite: true,
    hear(answer) {
      const { refusal, context } = hearClaude(answer);
      const dropped = ['PreToolUse', 'SubagentStart'].includes(answer.hookSpecificOutput?.hookEventName);
      return { refusal, context: dropped ? undefined : context };
    },
    shellEnv: ({ session_id, agent_id = '' }) => ({
      QWEN_CODE: '1',
      QWEN_CODE_SESSION_ID: session_id,
      QWEN_CODE_AGENT_ID: agent_id,
    }),
  },
  pi: {
    hear: ({ refuse, args, context }) => ({ refusal: refuse, input: args, context }),
    withInput: withToolInput,
    shellEnv: ({ session_id }) => ({ PI_CODING_AGENT: 'true', SESSION_GUARD_PI_ID: session_id }),
  },
  cursor: {
    entry: 'claude',
    silence: {},
    dropsPromptContext: true,
    hookEnv: { CURSOR_VERSION: '2.4.0' },
    hear: ({ permission, agent_message, updated_input, additional_context }) => ({
      refusal: permission === 'deny' ? agent_message : undefined,
      input: updated_input,
      context: additional_context,
    }),
    withInput: withToolInput,
    shellEnv: () => ({ CURSOR_AGENT: '1' }),
  },
  vscode: {
    entry: 'claude',
    hear: hearClaude,
    withInput: withToolInput,
  },
  copilot: {
    entry: 'claude',
    hear: ({ permissionDecision, permissionDecisionReason, modifiedArgs, additionalContext }) => ({
      refusal: permissionDecision === 'deny' ? permissionDecisionReason : undefined,
      input: modifiedArgs,
      context: additionalContext,
    }),
    withInput: withToolInput,
    shellEnv: () => ({ COPILOT_CLI: '1' }),
  },
};
