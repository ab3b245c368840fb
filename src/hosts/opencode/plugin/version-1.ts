// What OpenCode 1 calls. The types hold only the parts of its plugin interface that are used here.
import { CONVERSATION_VARIABLE, PARENT_VARIABLE } from '../variables.js';
import {
  type Arguments,
  type Call,
  Connection,
  type ConversationInfo,
  errorCode,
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

interface TextPart {
  type: string;
  text?: string;
  synthetic?: boolean;
}

/** Each member but `sessionID` belongs to one or two types of event. */
interface EventProperties {
  sessionID?: string;
  info?: ConversationInfo;
  id?: string;
  requestID?: string;
  tool?: { callID: string };
  part?: Call & { state?: { status: string } };
  error?: { name: string; data?: { statusCode?: number } };
}

type InConversation = { sessionID: string };

export async function SessionGuard({
  client,
  directory,
}: {
  client: Client;
  directory: string;
}): Promise<object> {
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
    'chat.message'(
      { sessionID }: InConversation,
      { parts = [] }: { parts?: TextPart[] } = {},
    ): Promise<void> {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      return guard.prompted(sessionID, typed.map((part) => part.text).join('\n'));
    },

    async 'experimental.chat.system.transform'(
      { sessionID }: Partial<InConversation>,
      { system }: { system: string[] },
    ): Promise<void> {
      const context = sessionID && (await guard.briefing(sessionID));
      // Joined to the last entry, since some models accept only one system message.
      if (context) system.push([...system.splice(-1), context].join('\n\n'));
    },

    async 'tool.execute.before'(input: Call, { args }: { args: Arguments }): Promise<void> {
      const rewritten = await guard.beforeTool(input, args);
      // In place: OpenCode ignores a new object.
      if (rewritten) Object.assign(args, rewritten);
    },

    async 'tool.execute.after'(input: Call, output: { output: string }): Promise<void> {
      const text = await guard.afterTool(input);
      if (text) output.output += text;
    },

    async 'shell.env'(
      { sessionID }: Partial<InConversation>,
      { env }: { env: NodeJS.ProcessEnv },
    ): Promise<void> {
      // A terminal that the person opened belongs to no conversation.
      if (!sessionID) return;
      const chat = guard.conversation(sessionID);
      Object.assign(env, (await guard.ask('shell.env', chat)).env);
      env[CONVERSATION_VARIABLE] = sessionID;
      env[PARENT_VARIABLE] = chat.info?.parentID ?? '';
    },

    'experimental.session.compacting': ({ sessionID }: InConversation) =>
      guard.sendTranscript('experimental.session.compacting', guard.conversation(sessionID)),

    event: async ({ event }: { event: { type: string; properties?: EventProperties } }) =>
      onEvent(guard, event.type, event.properties ?? {}),

    dispose: () => guard.dispose(),
  };
}

function onEvent(guard: Connection, type: string, properties: EventProperties): void {
  const { sessionID, info, id = '', requestID = '', tool, part, error } = properties;
  const chat = guard.conversations.get(sessionID ?? info?.id ?? '');
  if (!chat) return;
  switch (type) {
    case 'session.updated':
      chat.info = info;
      break;
    case 'permission.asked':
      guard.permissionAsked(id, chat.id, tool?.callID);
      break;
    case 'permission.replied':
      guard.permissionAnswered(requestID);
      break;
    case 'message.part.updated':
      if (part?.state?.status === 'error') guard.toolFailed(part);
      break;
    case 'session.error':
      // An overflow is no ending: OpenCode compacts the conversation and goes on.
      if (error?.name === 'MessageAbortedError') chat.ending = { interrupted: true };
      else if (error?.name !== 'ContextOverflowError')
        chat.ending = { error: errorCode(error?.data?.statusCode) };
      break;
    case 'session.idle':
      // After an error OpenCode sends this twice.
      if (chat.busy || !chat.ending) void guard.stopped(type, chat);
      break;
    case 'session.deleted':
      void guard.stopped(type, chat);
      break;
  }
}
