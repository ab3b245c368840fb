import fs from 'node:fs';
import path from 'node:path';
import { runHook } from '../../src/hooks/run.js';

/**
 * Plays one Claude Code agent against the hook, with payloads in the client's true shape. `send` may be
 * replaced, to go through a process instead of calling the hook in this one.
 */
export function claudeAgent(box, { id, conversation = 'main', cwd = box.root, env = {}, send } = {}) {
  const hookEnv = {
    ...box.env,
    CLAUDECODE: '1',
    CLAUDE_CODE_SESSION_ID: conversation,
    CLAUDE_PROJECT_DIR: box.root,
    ...env,
  };
  const deliver = send ?? ((text, variables) => runHook('claude', text, variables));
  let calls = 0;

  const agent = {
    id: `claude-${id ?? conversation}`,

    /** The answer, flattened: `{}` for a silent pass. */
    async event(name, fields = {}, moreEnv = {}) {
      const payload = {
        session_id: conversation,
        transcript_path: `${box.home}/.claude/projects/ws/${conversation}.jsonl`,
        cwd,
        ...(id && { agent_id: id, agent_type: 'general-purpose' }),
        hook_event_name: name,
        ...fields,
      };
      const printed = await deliver(JSON.stringify(payload), { ...hookEnv, ...moreEnv });
      const { hookSpecificOutput: { hookEventName: _, ...specific } = {}, ...rest } = JSON.parse(
        printed || '{}',
      );
      return { ...rest, ...specific };
    },

    before: (tool_name, tool_input) =>
      agent.event('PreToolUse', { tool_name, tool_input, tool_use_id: `toolu_${++calls}` }),
    after: (tool_name, tool_input) =>
      agent.event('PostToolUse', { tool_name, tool_input, tool_response: {}, tool_use_id: `toolu_${calls}` }),
    typed: (command_name, command_args = '') =>
      agent.event('UserPromptExpansion', { command_name, command_args }),

    /** A whole Write call, as the client would carry it out. */
    async write(name, content = 'x\n', { dropRewrite = false } = {}) {
      const asked = { file_path: path.resolve(cwd, name), content };
      const before = await agent.before('Write', asked);
      if (before.permissionDecision === 'deny') return { before, refused: before.permissionDecisionReason };
      const input = (!dropRewrite && before.updatedInput) || asked;
      fs.mkdirSync(path.dirname(input.file_path), { recursive: true });
      fs.writeFileSync(input.file_path, input.content);
      return { before, after: await agent.after('Write', input), file: input.file_path };
    },

    /** A whole Bash call, really run. A dialog is answered Yes. */
    async bash(command) {
      const before = await agent.before('Bash', { command });
      if (before.permissionDecision === 'deny') return { before, refused: before.permissionDecisionReason };
      const input = before.updatedInput ?? { command };
      const { CLAUDE_PROJECT_DIR: _, ...shellEnv } = hookEnv;
      const ran = await box.run('bash', ['-c', input.command], { cwd, env: shellEnv });
      return { before, ran, after: await agent.after('Bash', input) };
    },
  };
  return agent;
}
