import { addFile, patchOf, rig } from './rig.js';

/** OpenAI's Chat Completions API. A step's `tokens` is the context size to report, which can force a compaction. */
const wire = {
  route: /chat\/completions$/,
  userText: ({ messages }) => messages.filter(({ role }) => role === 'user'),
  offersTools: ({ tools }) => tools?.length > 0,
  reply(step, id) {
    const call = {
      index: 0,
      id,
      type: 'function',
      function: { name: step.name, arguments: JSON.stringify(step.args) },
    };
    const said = step.name ? { tool_calls: [call] } : { content: step };
    const chunk = (choice) => ({ id, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
    const usage = { prompt_tokens: step.tokens ?? 1, completion_tokens: 1 };
    return [
      chunk({ delta: { role: 'assistant', ...said } }),
      { ...chunk({ delta: {}, finish_reason: step.name ? 'tool_calls' : 'stop' }), usage },
      '[DONE]',
    ];
  },
};

function configure(box, url, { model = 'scripted' }) {
  box.write(`${box.home}/.config/opencode/opencode.json`, {
    autoupdate: false,
    share: 'disabled',
    enabled_providers: ['scripted'],
    model: `scripted/${model}`,
    provider: {
      scripted: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        models: { [model]: { limit: { context: 200_000, output: 8000 } } },
      },
    },
  });
  return {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    // At every start OpenCode tries to install its plugin types, which no plugin here needs.
    npm_config_offline: 'true',
    SHELL: '/bin/bash',
  };
}

export const opencode = {
  ...rig({
    name: 'opencode',
    wire,
    configure,
    headless: (prompt, args) => ['run', ...args, ...prompt.split(' ')],
  }),
  write: (filePath, content) => ({ name: 'write', args: { filePath, content } }),
  edit: (filePath, oldString, newString) => ({ name: 'edit', args: { filePath, oldString, newString } }),
  read: (filePath) => ({ name: 'read', args: { filePath } }),
  shell: (command, workdir) => ({ name: 'bash', args: { command, workdir, description: 'Run it' } }),
  delegate: (prompt) => [{ name: 'task', args: { description: 'Work', prompt, subagent_type: 'general' } }],
};

const patch = (patchText) => ({ name: 'apply_patch', args: { patchText } });

/** OpenCode gives a GPT model `apply_patch` in place of `write` and `edit`. */
export const opencodeWithPatches = {
  ...opencode,
  run: (box, options) => opencode.run(box, { model: 'gpt-5.5', ...options }),
  patch,
  write: (file, content) => patch(patchOf(addFile(file, content))),
};
