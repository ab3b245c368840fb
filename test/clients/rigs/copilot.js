import { CLIENTS_FOLDER } from '../../support/clients.js';
import { chatCompletions } from './chat-completions.js';
import { addFile, patchOf, rig } from './rig.js';

/** OpenAI's Responses API, with the fields that Copilot insists on. A step with `input` calls a free-form tool. */
const responses = {
  route: /\/responses$/,
  userText: ({ input }) => input.filter(({ role }) => role === 'user'),
  offersTools: ({ tools }) => tools?.length > 0,
  reply(step, id) {
    const item = { id: `item_${id}`, status: 'completed', ...itemOf(step, id) };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const response = { id, object: 'response', created_at: 1, model: 'scripted', usage };
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
      { type: 'response.output_item.added', output_index: 0, item },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { ...response, status: 'completed', output: [item] } },
    ].map((event, index) => ({ ...event, sequence_number: index }));
  },
};

function itemOf(step, id) {
  if (typeof step === 'string') {
    return {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'output_text', text: step, annotations: [] }],
    };
  }
  const { name, args, input } = step;
  return args
    ? { type: 'function_call', call_id: id, name, arguments: JSON.stringify(args) }
    : { type: 'custom_tool_call', call_id: id, name, input };
}

function configure(_box, url, { trusted = true, variables }) {
  return {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    // This also stands in for the person who trusts the folder.
    ...(trusted && { COPILOT_ALLOW_ALL: 'true' }),
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'scripted',
    // Shared, so that the program unpacks its 235 MB once.
    XDG_CACHE_HOME: `${CLIENTS_FOLDER}/.cache`,
    SHELL: '/bin/bash',
    ...variables,
  };
}

const client = {
  name: 'copilot',
  configure,
  headless: (prompt, args) => ['--allow-all-tools', ...args, '-p', prompt],
};

export const copilot = {
  ...rig({ ...client, wire: chatCompletions }),
  write: (path, text) => ({ name: 'create', args: { path, file_text: text } }),
  edit: (path, from, to) => ({ name: 'edit', args: { path, old_str: from, new_str: to } }),
  read: (path) => ({ name: 'view', args: { path } }),
  shell: (command) => ({ name: 'bash', args: { command, description: 'Run it' } }),
  delegate: (prompt) => [
    {
      name: 'task',
      args: { description: 'Work', name: 'helper', agent_type: 'general-purpose', prompt, mode: 'sync' },
    },
  ],
};

/** Copilot gives a GPT model `apply_patch` in place of `create` and `edit`. */
export const copilotWithPatches = {
  ...copilot,
  ...rig({
    ...client,
    wire: responses,
    defaults: { variables: { COPILOT_MODEL: 'gpt-5.4', COPILOT_PROVIDER_WIRE_API: 'responses' } },
  }),
  write: (file, content) => ({ name: 'apply_patch', input: patchOf(addFile(file, content)) }),
};
