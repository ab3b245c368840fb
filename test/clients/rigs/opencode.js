import { chatCompletions as wire } from './chat-completions.js';
import { addFile, patchOf, rig } from './rig.js';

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

export const opencode2 = {
  ...rig({
    name: 'opencode',
    program: 'opencode2',
    wire,
    configure,
    // `--standalone` leaves no background server behind.
    headless: (prompt, args) => ['run', '--standalone', '--auto', ...args, ...prompt.split(' ')],
  }),
  write: (path, content) => ({ name: 'write', args: { path, content } }),
  edit: (path, oldString, newString) => ({ name: 'edit', args: { path, oldString, newString } }),
  read: (path) => ({ name: 'read', args: { path } }),
  shell: (command, workdir) => ({ name: 'shell', args: { command, workdir } }),
  delegate: (prompt) => [{ name: 'subagent', args: { agent: 'general', description: 'Work', prompt } }],
};

export const opencode2WithPatches = {
  ...opencode2,
  run: (box, options) => opencode2.run(box, { model: 'gpt-5.5', ...options }),
  write: (file, content) => ({ name: 'patch', args: { patchText: patchOf(addFile(file, content)) } }),
};
