// What OpenCode 1 calls. The types hold only the parts of its plugin interface that are used here.
import { CONVERSATION_VARIABLE, PARENT_VARIABLE } from '../variables.js';
import {
  type Arguments,
  type Call,
  Connection,
  type ConversationInfo,
  type EventData,
  errorCode,
  type InConversation,
  request,
} from './connection.js';

interface Client {
  session: {
    get(options: object): Promise<{ data?: ConversationInfo }>;
    messages(options: object): Promise<{ data?: unknown[] }>;
  };
  tui: { showToast(options: object): Promise<unknown> };
  app: { log(options: object): Promise<unknown> };
}

type TextPart = { type: string; text?: string; synthetic?: boolean };

/** Each member belongs to one or two types of event. */
interface EventProperties extends EventData {
  info?: ConversationInfo;
  tool?: { callID: string };
  part?: Call & { state?: { status: string } };
  error?: { name: string; data?: { statusCode?: number } };
}

export async function SessionGuard(context: { client: Client; directory: string }): Promise<object> {
  const { client, directory } = context;
  const guard = new Connection(directory, {
    info: async (id) => (await client.session.get({ path: { id } })).data,
    messages: async (id) => (await client.session.messages({ path: { id } })).data,
    warn(message) {
      // A headless run shows no toast, and in the interactive client printing would tear the screen.
      if (process.argv.includes('run')) console.error(message);
      void request(() => client.tui.showToast({ body: { message, variant: 'warning' } }));
      void request(() => client.app.log({ body: { service: 'session-guard', level: 'warn', message } }));
    },
  });

  return {
    'chat.message'({ sessionID }: InConversation, { parts = [] }: { parts?: TextPart[] } = {}) {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      return guard.prompted(sessionID, typed.map((part) => part.text).join('\n'));
    },

    async 'experimental.chat.system.transform'({ sessionID }: EventData, { system }: { system: string[] }) {
      const briefing = sessionID && (await guard.briefing(sessionID));
      // Joined to the last entry, since some models accept only one system message.
      if (briefing) system.push([...system.splice(-1), briefing].join('\n\n'));
    },

    async 'tool.execute.before'(input: Call, { args }: { args: Arguments }) {
      const rewritten = await guard.beforeTool(input, args);
      // In place: OpenCode ignores a new object.
      if (rewritten) Object.assign(args, rewritten);
    },

    async 'tool.execute.after'(input: Call, output: { output: string }) {
      const text = await guard.afterTool(input);
      if (text) output.output += text;
    },

    async 'shell.env'({ sessionID }: EventData, { env }: { env: NodeJS.ProcessEnv }) {
      // A terminal that the person opened belongs to no conversation.
      if (!sessionID) return;
      const chat = guard.conversation(sessionID);
      Object.assign(env, (await guard.ask('shell.env', chat)).env);
      env[CONVERSATION_VARIABLE] = sessionID;
      env[PARENT_VARIABLE] = chat.info?.parentID ?? '';
    },

    'experimental.session.compacting': ({ sessionID }: InConversation) => guard.compacting(sessionID),

    event: async ({ event }: { event: { type: string; properties?: EventProperties } }) =>
      onEvent(guard, event.type, event.properties ?? {}),

    dispose: () => guard.dispose(),
  };
}

function onEvent(guard: Connection, type: string, properties: EventProperties): void {
  const { info, sessionID = info?.id, tool, part, error } = properties;
  const chat = guard.conversations.get(sessionID ?? '');
  if (!chat) return;
  if (type === 'session.updated') chat.info = info;
  if (type === 'message.part.updated' && part?.state?.status === 'error') guard.toolFailed(part);
  // An overflow is no ending: OpenCode compacts the conversation and goes on.
  if (type === 'session.error' && error?.name !== 'ContextOverflowError') {
    const interrupted = error?.name === 'MessageAbortedError';
    chat.ending = interrupted ? { interrupted } : { error: errorCode(error?.data?.statusCode) };
  }
  // After an error OpenCode sends this twice.
  if (type === 'session.idle' && (chat.busy || !chat.ending)) void guard.stopped(type, chat);
  guard.onEvent(type, { ...properties, sessionID }, tool?.callID);
}
