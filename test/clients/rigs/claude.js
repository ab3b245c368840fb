import { rig } from './rig.js';

const API_KEY = 'sk-ant-dummy-key-for-a-scripted-model';

function blocksOf({ content }) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

/** The Messages API. A step may also be an array of tool calls, which are then made at once. */
const wire = {
  route: /^\/v1\/messages(\?|$)/,
  userText: ({ messages }) =>
    messages
      .filter(({ role }) => role === 'user')
      .flatMap(blocksOf)
      .map(({ text }) => text),
  offersTools: ({ tools }) => tools?.length > 0,
  reply(step, id) {
    // The client goes by each event's name, a field that may follow its data.
    const event = (type, data) => `${JSON.stringify({ type, ...data })}\nevent: ${type}`;
    const usage = { input_tokens: 10, output_tokens: 10 };
    const message = {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: 'scripted',
      content: [],
      usage,
    };
    const blocks = [step].flat().flatMap((part, index) => {
      const [block, delta] =
        typeof part === 'string'
          ? [
              { type: 'text', text: '' },
              { type: 'text_delta', text: part },
            ]
          : [
              { type: 'tool_use', id: `toolu_${id}_${index}`, name: part.name, input: {} },
              { type: 'input_json_delta', partial_json: JSON.stringify(part.input) },
            ];
      return [
        event('content_block_start', { index, content_block: block }),
        event('content_block_delta', { index, delta }),
        event('content_block_stop', { index }),
      ];
    });
    const delta = { stop_reason: typeof step === 'string' ? 'end_turn' : 'tool_use' };
    return [
      event('message_start', { message }),
      ...blocks,
      event('message_delta', { delta, usage }),
      event('message_stop'),
    ];
  },
};

function configure(box, url) {
  const file = `${box.home}/.claude.json`;
  // Answers the screens of a first run.
  if (!box.exists(file)) {
    box.write(file, {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
      projects: { [box.root]: { hasTrustDialogAccepted: true } },
    });
  }
  return {
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    XDG_RUNTIME_DIR: box.env.TMPDIR,
    SHELL: '/bin/bash',
  };
}

/** No permission prompts of the client's own, so that any refusal is the guard's. Root may not bypass them. */
export const PERMISSIVE = [
  '--allowedTools',
  'Bash,Read,Write,Edit,Agent',
  '--permission-mode',
  'acceptEdits',
];

/** What each tool call of a script gave the model, in order, as `{ text, failed }`. */
export function toolResults({ requests }, script) {
  const results = requests
    .filter((request) => request.script === script)
    .flatMap(({ body }) =>
      body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1),
    )
    .flatMap(blocksOf)
    .filter(({ type }) => type === 'tool_result');
  return results.map((result) => ({
    text: blocksOf(result)
      .map(({ text }) => text)
      .join('\n'),
    failed: result.is_error === true,
  }));
}

export const claude = {
  ...rig({
    name: 'claude',
    wire,
    configure,
    headless: (prompt, args) => [...PERMISSIVE, ...args, '-p', prompt],
  }),
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  edit: (file_path, old_string, new_string) => ({
    name: 'Edit',
    input: { file_path, old_string, new_string },
  }),
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
  delegate: (prompt, options) => [
    {
      name: 'Agent',
      input: {
        description: 'helper',
        subagent_type: 'general-purpose',
        run_in_background: false,
        prompt,
        ...options,
      },
    },
  ],
  rateLimit: {
    httpError: {
      status: 429,
      body: { type: 'error', error: { type: 'rate_limit_error', message: 'Slow down' } },
    },
  },
  /** A subagent's last step. */
  report: (text) => text,
};
