// Transcripts in which a client and a person both write in the person's place, and who said what in each.
const at = (second) => new Date(Date.UTC(2026, 2, 4, 10, 0, second)).toISOString();

/** Claude Code records, each a second after the last and the child of the one before. */
export function claudeRecords(sessionId, ...steps) {
  let parentUuid = null;
  return steps.map((step, index) => {
    const timestamp = at(index);
    if (step.operation) return { type: 'queue-operation', timestamp, sessionId, ...step };
    const record = {
      parentUuid,
      isSidechain: false,
      cwd: '/ws',
      sessionId,
      uuid: `u${index}`,
      timestamp,
      ...step,
    };
    parentUuid = record.uuid;
    return record;
  });
}

export const user = (content, fields) => ({ type: 'user', message: { role: 'user', content }, ...fields });
export const reply = (text, model = 'claude-opus-4') => ({
  type: 'assistant',
  message: { role: 'assistant', model, content: [{ type: 'text', text }] },
});
export const result = (content, block, fields) =>
  user([{ type: 'tool_result', tool_use_id: 't1', content, ...block }], fields);
export const enqueue = (content) => ({ operation: 'enqueue', content });
export const attached = (prompt) => ({
  type: 'attachment',
  attachment: { type: 'queued_command', commandMode: 'prompt', prompt },
});

export const REJECTED =
  "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file). To tell you how to proceed, the user said:\n";
export const MODEL_COMMAND =
  '<command-name>/model</command-name>\n   <command-message>model</command-message>\n   <command-args>opus</command-args>';
const PATCH_WARNING =
  'Warning: apply_patch was requested via exec_command. Use the apply_patch tool instead of exec_command.';
const FILES = [
  '\n--- Content from referenced files ---',
  '\nContent from @a.md:\n',
  'otters',
  '\n--- End of content ---',
];

export const codexHeader = (id, fields, second = 0) => ({
  timestamp: at(second),
  type: 'session_meta',
  payload: { id, cwd: '/ws', timestamp: at(second), ...fields },
});
export const codexSays = (role, text, second = 0) => ({
  timestamp: at(second),
  type: 'response_item',
  payload: { type: 'message', role, content: [{ type: 'input_text', text }] },
});

export const MIXED = {
  claude: {
    lines: claudeRecords(
      'c1',
      user(MODEL_COMMAND),
      user('<local-command-stdout>Set model to opus</local-command-stdout>'),
      user('count the otters'),
      enqueue('and the beavers too'),
      { operation: 'remove' },
      reply('Counting both.'),
      enqueue('and the voles'),
      { operation: 'remove', content: 'and the voles' },
      attached('and the voles'),
      result(`${REJECTED}use ninja`, { is_error: true }),
      user([{ type: 'text', text: '[Request interrupted by user for tool use]' }]),
      reply('No response requested.', '<synthetic>'),
      user('try make'),
      reply('Made.'),
      user('try cmake', { parentUuid: 'u11' }),
      reply('Built.'),
    ),
    story: [
      'user /model opus',
      'note <local-command-stdout>Set model to opus</local-command-stdout>',
      'user count the otters',
      'user and the beavers too',
      'assistant Counting both.',
      'user and the voles',
      `tool-result ${REJECTED}use ninja`,
      'user use ninja',
      'note [Request interrupted by user for tool use]',
      'note No response requested.',
      'abandoned user try make',
      'abandoned assistant Made.',
      'user try cmake',
      'assistant Built.',
    ],
  },
  codex: {
    lines: [
      codexHeader('c1'),
      codexSays('user', '# AGENTS.md instructions for /ws\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>'),
      codexSays('user', '# AGENTS.md instructions are stale: mend them'),
      codexSays('user', PATCH_WARNING, 1),
      codexSays(
        'user',
        '# Context from my IDE setup:\n\n## Open tabs:\n- a.md\n\n## My request for Codex:\nsort it',
        1,
      ),
      codexSays('assistant', 'Sorted.', 1),
    ],
    story: [
      'user # AGENTS.md instructions are stale: mend them',
      `note ${PATCH_WARNING}`,
      'user sort it',
      'note # Context from my IDE setup:\n\n## Open tabs:\n- a.md\n\n## My request for Codex:',
      'assistant Sorted.',
    ],
  },
  gemini: {
    lines: [
      { sessionId: 'c1', projectHash: 'f00d', startTime: at(0), kind: 'main' },
      {
        id: 'g1',
        timestamp: at(1),
        type: 'user',
        content: ['explain @a.md', ...FILES].map((text) => ({ text })),
      },
      { id: 'g2', timestamp: at(2), type: 'gemini', content: 'It says otters.' },
    ],
    story: ['user explain @a.md', `note ${FILES.join('\n').trim()}`, 'assistant It says otters.'],
  },
  opencode: {
    document: {
      info: { id: 'c1', directory: '/ws' },
      messages: [
        [{ role: 'user' }, { type: 'subtask', command: 'review', agent: 'build', prompt: 'the last commit' }],
        [{ role: 'assistant' }, { type: 'text', text: 'It is sound.' }],
        [
          { role: 'assistant', summary: true },
          { type: 'text', text: 'So far: a review.' },
        ],
      ].map(([info, part], index) => ({
        info: {
          id: `msg_${index}`,
          time: { created: Date.parse(at(index)), completed: Date.parse(at(index)) },
          ...info,
        },
        parts: [{ id: `prt_${index}`, ...part }],
      })),
    },
    story: ['user /review the last commit', 'assistant It is sound.', 'note So far: a review.'],
  },
};

/** Each message as `[state] kind-or-role text`. */
export const spokenIn = (messages) =>
  [...messages].map(({ state, role, kind, text }) => [state, kind ?? role, text].filter(Boolean).join(' '));
