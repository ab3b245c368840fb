// The extension that `init` writes, which runs inside pi. The types hold only what is used here of pi's interface.
import { connectToGuard, isChangingTool, isJudgedTool, type PluginAnswer } from '../../hook-runner.js';
import { CONVERSATION_VARIABLE } from '../variables.js';

interface Context {
  cwd: string;
  hasUI: boolean;
  ui: { notify(message: string, level: 'warning'): void };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getEntries(): { type: string }[];
  };
}

interface ToolEvent {
  toolName: string;
  toolCallId: string;
  input: Record<string, unknown>;
}

interface Events {
  session_start: { reason: string };
  before_agent_start: { prompt: string };
  tool_call: ToolEvent;
  ui_prompt_start: object;
  tool_result: ToolEvent & { isError: boolean; content: unknown[] };
  tool_execution_end: Omit<ToolEvent, 'input'>;
  agent_end: { messages: { stopReason?: string; errorMessage?: string }[] };
  agent_settled: object;
  session_compact: object;
  session_tree: object;
  session_shutdown: { reason: string };
}

type Handler<Type extends keyof Events> = (event: Events[Type] & { type: Type }, ctx: Context) => unknown;

interface Pi {
  on<Type extends keyof Events>(type: Type, handler: Handler<Type>): void;
}

/** The conversations that a copy of this extension has taken on. pi may load both the project's and the user's. */
const shared = globalThis as { sessionGuardConversations?: Set<string> };
shared.sessionGuardConversations ??= new Set();
const taken = shared.sessionGuardConversations;

export default function sessionGuard(pi: Pi): void {
  const askGuard = connectToGuard('pi');
  /** The calls that have not ended, by id, each with any text that the guard gave for the model. */
  const calls = new Map<string, string | undefined>();
  /** The values that pi's environment had before the guard's variables were set. */
  const replaced = new Map<string, string | undefined>();
  let variables: Record<string, string> = {};
  let briefing: string | undefined;
  let error: string | undefined;
  let isInTurn = false;
  let queue: Promise<unknown> = Promise.resolve();
  /** False if another copy acts, and after the shutdown, when `ctx` throws and a late event would revive the agent. */
  let isActing = true;

  function on<Type extends keyof Events>(type: Type, handler: Handler<Type>): void {
    pi.on(type, async (event, ctx) => (isActing ? handler(event, ctx) : undefined));
  }

  /** pi does not wait for every handler, so the events are queued to reach the guard in their order. */
  function ask({ type }: { type: string }, ctx: Context, details?: object): Promise<PluginAnswer> {
    const ui = ctx.hasUI ? ctx.ui : undefined;
    const payload = {
      hook_event_name: type,
      session_id: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      transcript_path: ctx.sessionManager.getSessionFile(),
      ...details,
    };
    const warn = (message: string): void => (ui ? ui.notify(message, 'warning') : console.error(message));
    const answered = queue.then(async () => {
      const answer = await askGuard(payload, warn);
      variables = answer.env ?? variables;
      return answer;
    });
    queue = answered;
    return answered;
  }

  /** pi gives each shell a copy of its own environment. */
  function exportVariables(ctx: Context): void {
    if (!isActing) return;
    setVariable(CONVERSATION_VARIABLE, ctx.sessionManager.getSessionId());
    for (const [name, value] of Object.entries(variables)) {
      if (!replaced.has(name)) replaced.set(name, process.env[name]);
      setVariable(name, value);
    }
  }

  on('session_start', async (event, ctx) => {
    isActing = !taken.has(ctx.sessionManager.getSessionId());
    if (!isActing) return;
    taken.add(ctx.sessionManager.getSessionId());
    // A launch with --continue is a startup to pi.
    const continues =
      event.reason === 'startup' && ctx.sessionManager.getEntries().some(({ type }) => type === 'message');
    briefing = (await ask(event, ctx, { reason: continues ? 'resume' : event.reason })).context;
    exportVariables(ctx);
  });

  on('before_agent_start', async (event, ctx) => {
    isInTurn = true;
    const { context } = await ask(event, ctx, { prompt: event.prompt });
    const content = joined(briefing, context);
    briefing = undefined;
    exportVariables(ctx);
    return content ? { message: { customType: 'session-guard', content, display: false } } : undefined;
  });

  on('tool_call', async (event, ctx) => {
    if (!isJudgedTool(event.toolName)) return undefined;
    const answer = await ask(event, ctx, callOf(event));
    if (answer.refuse) return { block: true, reason: answer.refuse };
    calls.set(event.toolCallId, answer.context);
    // In place: pi ignores a new object.
    Object.assign(event.input, answer.args);
    exportVariables(ctx);
    return undefined;
  });

  // pi has no permission dialogs of its own, but an extension may add them.
  on('ui_prompt_start', async (event, ctx) => {
    if (isInTurn) await ask(event, ctx);
  });

  on('tool_result', async (event, ctx) => {
    const before = calls.get(event.toolCallId);
    calls.delete(event.toolCallId);
    const details = { ...callOf(event), failed: event.isError };
    const answer = isChangingTool(event.toolName) ? await ask(event, ctx, details) : {};
    const text = joined(before, answer.context);
    return text ? { content: [...event.content, { type: 'text', text }] } : undefined;
  });

  on('tool_execution_end', async (event, ctx) => {
    if (calls.delete(event.toolCallId)) await ask(event, ctx, { tool_use_id: event.toolCallId });
  });

  on('agent_end', async (event, ctx) => {
    const { stopReason, errorMessage = '' } = event.messages.at(-1) ?? {};
    const code = /^429\b/.test(errorMessage) ? 'rate_limit' : 'unknown';
    error = stopReason === 'error' ? code : undefined;
    calls.clear();
    await ask(event, ctx, { reason: stopReason });
  });

  on('agent_settled', async (event, ctx) => {
    isInTurn = false;
    if (error) await ask(event, ctx, { error });
  });

  on('session_compact', async (event, ctx) => void (await ask(event, ctx)));
  on('session_tree', async (event, ctx) => void (await ask(event, ctx)));

  on('session_shutdown', async (event, ctx) => {
    isActing = false;
    taken.delete(ctx.sessionManager.getSessionId());
    await ask(event, ctx, { reason: event.reason });
    // The next conversation in this process may be in another workspace.
    for (const [name, value] of replaced) setVariable(name, value);
  });
}

function callOf({ toolName, toolCallId, input }: ToolEvent): object {
  return { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
}

function setVariable(name: string, value: string | undefined): void {
  if (value) process.env[name] = value;
  else delete process.env[name];
}

function joined(...texts: (string | undefined)[]): string {
  return [...new Set(texts.filter(Boolean))].join('\n');
}
