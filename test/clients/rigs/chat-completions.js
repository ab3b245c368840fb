/** OpenAI's Chat Completions API. A step's `tokens` is the context size to report, which can force a compaction. */
export const chatCompletions = {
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
