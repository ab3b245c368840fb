// What OpenCode 2 calls. It sends the payloads of version 1. The types hold only what is used here.
import { CONVERSATION_VARIABLE, SUBAGENTS_VARIABLE } from '../variables.js';
import {
  type Arguments,
  type Call,
  Connection,
  type ConversationInfo,
  type EventData,
  errorCode,
  type InConversation,
} from './connection.js';

type TextPart = { type: 'text'; text: string };

interface Hooks<Inputs> {
  hook<Name extends keyof Inputs>(name: Name, handler: (input: Inputs[Name]) => unknown): Promise<unknown>;
}

interface Execution extends InConversation {
  tool: string;
  id: string;
  input: Arguments;
  status?: string;
  result?: { content?: string | TextPart[]; output?: { shellID?: string; status?: string } };
}

/** Each member belongs to a few types of event. */
type EventDetails = EventData & { source?: { id?: string }; error?: { status?: number } };

interface Context {
  location: { directory: string };
  session: Hooks<{
    prompt: InConversation & { prompt: { text: string } };
    context: InConversation & { system: TextPart[] };
    compaction: InConversation;
    'experimental.idle': InConversation;
  }> & {
    get(conversation: InConversation): Promise<ConversationInfo>;
    context(conversation: InConversation): Promise<{ time: { created: number } }[]>;
  };
  tool: Hooks<{ 'execute.before': Execution; 'execute.after': Execution }>;
  shell: Hooks<{ 'create.before': { env: NodeJS.ProcessEnv } }>;
  event: {
    subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string; data?: EventDetails }>;
  };
}

export async function setup(context: Context): Promise<() => Promise<void>> {
  const { location, session, tool, shell, event } = context;
  dropLaunchVariables(process.env);
  const warnings: string[] = [];
  const loadedAt = Date.now();
  /** The ids of the commands that run in the background. */
  const backgroundShells = new Set<string>();
  const guard = new Connection(location.directory, {
    info: (sessionID) => session.get({ sessionID }),
    // Older messages were sent by an earlier run. If that was version 1, they had other ids, and would be saved twice.
    messages: async (sessionID) =>
      (await session.context({ sessionID })).filter(({ time }) => time.created >= loadedAt),
    // The plugin runs in a server, which has no screen.
    warn: (message) => warnings.push(`Tell the person this, once: ${message}`),
  });

  await session.hook('prompt', ({ sessionID, prompt }) => guard.prompted(sessionID, prompt.text));

  await session.hook('context', async ({ sessionID, system }) => {
    guard.conversation(sessionID).busy = true;
    const text = [await guard.briefing(sessionID), ...warnings].filter(Boolean).join('\n\n');
    if (text) system.push({ type: 'text', text });
  });

  await session.hook('compaction', ({ sessionID }) => guard.compacting(sessionID));

  await tool.hook('execute.before', async (call) => {
    const args = await guard.beforeTool(callOf(call), renameKey(call.input, 'path', 'filePath'));
    if (args) call.input = renameKey(args, 'filePath', 'path');
  });

  await tool.hook('execute.after', async (call) => {
    const { content = [], output } = call.result ?? {};
    const taskId = output?.status === 'running' ? output.shellID : undefined;
    if (taskId) backgroundShells.add(taskId);
    const args = renameKey(call.input, 'path', 'filePath');
    const details = { failed: call.status === 'error', task_id: taskId };
    const text = await guard.afterTool({ ...callOf(call), args }, details);
    if (!text || !call.result) return;
    const parts: TextPart[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    call.result = { ...call.result, content: [...parts, { type: 'text', text }] };
  });

  await shell.hook('create.before', ({ env }) => setShellVariables(guard, env));

  function endTurn(sessionID: string, details?: object): Promise<void> | undefined {
    const chat = guard.conversations.get(sessionID);
    const running = { running_tasks: [...backgroundShells] };
    return chat?.busy ? guard.stopped('session.idle', chat, { ...running, ...details }) : undefined;
  }

  function onEvent(type: string, data: EventDetails = {}): void {
    const { sessionID = '', id = '', source, error } = data;
    if (type === 'shell.exited') backgroundShells.delete(id);
    if (type === 'session.execution.succeeded') void endTurn(sessionID);
    if (type === 'session.execution.interrupted') void endTurn(sessionID, { interrupted: true });
    if (type === 'session.execution.failed') void endTurn(sessionID, { error: errorCode(error?.status) });
    guard.onEvent(type, data, source?.id);
  }

  // OpenCode waits for this hook, so the turn is saved before a headless run exits. The events cover the other endings.
  await session.hook('experimental.idle', ({ sessionID }) => endTurn(sessionID));
  const listening = new AbortController();
  (async () => {
    for await (const { type, data } of event.subscribe({ signal: listening.signal })) onEvent(type, data);
  })().catch(() => {});

  return () => {
    listening.abort();
    return guard.dispose();
  };
}

async function setShellVariables(guard: Connection, env: NodeJS.ProcessEnv): Promise<void> {
  const busy = [...guard.conversations.values()].filter((chat) => chat.busy);
  if (!busy[0]) return;
  // A shell has the environment of its own launch, which the hooks never see. Both must name the same agent.
  dropLaunchVariables(env);
  // The active session is the same whichever conversation asks.
  Object.assign(env, (await guard.ask('shell.env', busy[0])).env);
  env[SUBAGENTS_VARIABLE] = busy
    .flatMap(({ id, info }) => (info?.parentID ? `${id}:${info.parentID}` : []))
    .join(' ');
  // It may have been inherited from a shell of OpenCode 1.
  delete env[CONVERSATION_VARIABLE];
}

/** The service holds the conversations of every launch and project, but has the environment of the first launch. */
function dropLaunchVariables(env: NodeJS.ProcessEnv): void {
  if (!process.argv.includes('--service')) return;
  delete env.SESSION_GUARD_AGENT;
  delete env.SESSION_GUARD_ROOT;
}

function callOf({ tool, sessionID, id }: Execution): Call {
  return { tool, sessionID, callID: id };
}

function renameKey(args: Arguments, from: string, to: string): Arguments {
  const { [from]: value, ...rest } = args ?? {};
  return value === undefined ? args : { [to]: value, ...rest };
}
