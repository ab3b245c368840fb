import { addFile, patchOf, rig } from './rig.js';

/** OpenAI's Responses API. A step has `args` for a function, or `input` for a free-form tool. */
const wire = {
  route: /\/responses$/,
  userText: ({ input }) => input.filter(({ role, type }) => role === 'user' || type === 'agent_message'),
  offersTools: ({ text, tools, input }) =>
    !text?.format && [{ tools }, ...input].some((has) => has.tools?.length),
  reply: (step, id) => [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: itemOf(step, id) },
    {
      type: 'response.completed',
      response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    },
  ],
};

function itemOf(step, id) {
  if (typeof step === 'string') {
    return { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: step }] };
  }
  const { args, ...call } = step;
  if (!args) return { type: 'custom_tool_call', call_id: id, ...call };
  return { type: 'function_call', call_id: id, ...call, arguments: JSON.stringify(args) };
}

function configure(box, url, { model = 'gpt-5.5', config = '' }) {
  box.write(
    `${box.home}/.codex/config.toml`,
    `model = "${model}"
model_provider = "scripted"
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
allow_login_shell = false
check_for_update_on_startup = false
# Otherwise the interactive client offers a newer model, in a dialog that opens after its input box.
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
${config}
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.${JSON.stringify(box.root)}]
trust_level = "trusted"
`,
  );
  return { SCRIPTED_KEY: 'dummy', SHELL: '/bin/bash' };
}

const client = {
  name: 'codex',
  wire,
  configure,
  // The flag stands in for the person who approves the hooks in the interactive client.
  headless: (prompt, args) => ['exec', '--dangerously-bypass-hook-trust', ...args, prompt],
};

const patch = (input) => ({ name: 'apply_patch', input });

/** Codex with a model that calls tools directly. */
export const codex = {
  ...rig(client),
  patch,
  write: (file, content) => patch(patchOf(addFile(file, content))),
  shell: (cmd, workdir) => ({ name: 'exec_command', args: { cmd, workdir, yield_time_ms: 30_000 } }),
};

const script = ({ name, input, args }) => ({
  name: 'exec',
  namespace: 'functions',
  input: `// @exec: {"yield_time_ms": 60000}\ntext(await tools.${name}(${JSON.stringify(input ?? args)}))`,
});

/** Codex with a model that calls tools from JavaScript, as most of its models do. */
export const codexInCodeMode = {
  ...rig({ ...client, defaults: { model: 'gpt-6.2-sol' } }),
  patch: (text) => script(patch(text)),
  write: (file, content) => script(codex.write(file, content)),
  shell: (command, folder) => script(codex.shell(command, folder)),
  /** The steps that run a subagent to its end. It inherits none of the parent's conversation. */
  delegate: (message) => [
    {
      name: 'spawn_agent',
      namespace: 'collaboration',
      args: { task_name: 'worker', message, fork_turns: 'none' },
    },
    { name: 'wait_agent', namespace: 'collaboration', args: { timeout_ms: 300_000 } },
  ],
};
