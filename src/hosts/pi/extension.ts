import { CONVERSATION_VARIABLE } from './variables.js';

/**
 * The extension that `init` writes. It runs inside pi, and must load in a clone that lacks this package, so it
 * imports only built-in modules. pi takes any exception in `tool_call` as a refusal.
 */
export function extensionText(hookRunner: string): string {
  return String.raw`// Written by session-guard init. Do not edit it. It passes pi's events to the guard and
// applies the answers. If the guard cannot be reached, the tool runs.
${hookRunner}
const CHANGING_TOOLS = ['write', 'edit', 'bash'];

export default function (pi) {
  const shown = new Set();
  const notes = new Map();
  const replaced = new Map();
  let variables = {};
  let briefing;
  let queue = Promise.resolve();
  let closed = false;

  function tell(ui, message) {
    if (shown.has(message)) return;
    shown.add(message);
    if (ui) ui.notify(message, 'warning');
    else console.error(message);
  }

  // pi does not wait for every handler, so the events are queued to reach the guard in their order.
  function ask(event, ctx, details) {
    // After the shutdown ctx throws, and a late event would bring the agent back.
    if (closed) return {};
    const ui = ctx.hasUI ? ctx.ui : undefined;
    const payload = {
      hook_event_name: event.type,
      session_id: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      transcript_path: ctx.sessionManager.getSessionFile(),
      ...details,
    };
    queue = queue.then(async () => {
      try {
        const reply = await runHook(payload);
        const answer = reply.trim() ? JSON.parse(reply) : {};
        if (answer.systemMessage) tell(ui, answer.systemMessage);
        variables = answer.env ?? variables;
        return answer;
      } catch (error) {
        tell(ui, 'session-guard is not guarding this conversation: ' + error.message);
        return {};
      }
    });
    return queue;
  }

  // pi gives each shell a copy of its own environment.
  function setVariable(name, value) {
    if (value) process.env[name] = value;
    else delete process.env[name];
  }

  function exportVariables(ctx) {
    setVariable('${CONVERSATION_VARIABLE}', ctx.sessionManager.getSessionId());
    for (const [name, value] of Object.entries(variables)) {
      if (!replaced.has(name)) replaced.set(name, process.env[name]);
      setVariable(name, value);
    }
  }

  const joined = (...texts) => [...new Set(texts.filter(Boolean))].join('\n');

  pi.on('session_start', async (event, ctx) => {
    // A launch with --continue is a startup to pi.
    const continued = event.reason === 'startup' && ctx.sessionManager.getEntries().some(({ type }) => type === 'message');
    briefing = (await ask(event, ctx, { reason: continued ? 'resume' : event.reason })).context;
    exportVariables(ctx);
  });

  pi.on('before_agent_start', async (event, ctx) => {
    const { context } = await ask(event, ctx, { prompt: event.prompt });
    const content = joined(briefing, context);
    briefing = undefined;
    exportVariables(ctx);
    if (content) return { message: { customType: 'session-guard', content, display: false } };
  });

  pi.on('tool_call', async (event, ctx) => {
    if (event.toolName !== 'read' && !CHANGING_TOOLS.includes(event.toolName)) return;
    const answer = await ask(event, ctx, { tool_name: event.toolName, tool_input: event.input });
    if (answer.refuse) return { block: true, reason: answer.refuse };
    if (answer.context) notes.set(event.toolCallId, answer.context);
    // In place: pi ignores a new object.
    if (answer.args) Object.assign(event.input, answer.args);
    if (!closed) exportVariables(ctx);
  });

  pi.on('tool_result', async (event, ctx) => {
    const call = { failed: event.isError, tool_name: event.toolName, tool_input: event.input };
    const answer = CHANGING_TOOLS.includes(event.toolName) ? await ask(event, ctx, call) : {};
    const text = joined(notes.get(event.toolCallId), answer.context);
    notes.delete(event.toolCallId);
    if (text) return { content: [...event.content, { type: 'text', text }] };
  });

  pi.on('agent_end', async (event, ctx) => {
    notes.clear();
    await ask(event, ctx, { reason: event.messages.at(-1)?.stopReason });
  });

  for (const type of ['session_compact', 'session_tree']) {
    pi.on(type, async (event, ctx) => {
      await ask(event, ctx);
    });
  }

  pi.on('session_shutdown', async (event, ctx) => {
    const ending = ask(event, ctx, { reason: event.reason });
    closed = true;
    await ending;
    // The next conversation in this process may be in another workspace.
    for (const [name, value] of replaced) setVariable(name, value);
  });
}
`;
}
