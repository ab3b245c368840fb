import { CONVERSATION_VARIABLE, PARENT_VARIABLE } from './variables.js';

/**
 * The plugin that `init` writes. It runs inside OpenCode's Bun, and must load in a clone that lacks this
 * package, so it imports only built-in modules. OpenCode drops a plugin with any export but a function,
 * and takes any exception as a refusal of the tool call.
 */
export function pluginText(hookLine: string): string {
  return String.raw`// Written by session-guard init. Do not edit it. It passes OpenCode's hooks to the guard and
// applies the answers. If the guard cannot be reached, the tool runs.
import { spawn } from 'node:child_process';

const HOOK_LINE = ${JSON.stringify(hookLine)};
const TIMEOUT_MS = 30000;
const API_TIMEOUT_MS = 10000;
const CHANGING_TOOLS = ['write', 'edit', 'apply_patch', 'bash'];

function runHook(payload) {
  return new Promise((resolve, reject) => {
    const text = JSON.stringify(payload);
    const child = spawn('sh', ['-c', HOOK_LINE], { cwd: payload.cwd, stdio: ['pipe', 'pipe', 'ignore'] });
    const chunks = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error('it did not answer in time'));
    }, TIMEOUT_MS);
    child.on('error', reject).on('close', () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks).toString());
    });
    child.stdout.on('data', (chunk) => chunks.push(chunk));
    child.stdin.on('error', () => {}).end(text);
  });
}

// A call to OpenCode's own API gives undefined if it fails, or hangs as the server shuts down.
function request(send) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, API_TIMEOUT_MS);
    Promise.resolve()
      .then(send)
      .then((reply) => resolve(reply?.data), () => resolve())
      .finally(() => clearTimeout(timer));
  });
}

export const SessionGuard = async ({ client, directory }) => {
  const conversations = new Map();
  const shown = new Set();
  let background = Promise.resolve();

  function tell(message) {
    if (shown.has(message)) return;
    shown.add(message);
    // A headless run shows no toast, and in the interactive client printing would tear the screen.
    if (process.argv.includes('run')) console.error(message);
    request(() => client.tui.showToast({ body: { message, variant: 'warning' } }));
    request(() => client.app.log({ body: { service: 'session-guard', level: 'warn', message } }));
  }

  function conversation(id) {
    if (!conversations.has(id)) conversations.set(id, { id, notes: new Map() });
    return conversations.get(id);
  }

  async function describe(chat) {
    chat.info ??= await request(() => client.session.get({ path: { id: chat.id } }));
    return { session_id: chat.id, parent_session_id: chat.info?.parentID, agent_type: chat.info?.agent };
  }

  async function ask(hook, chat, details) {
    try {
      const reply = await runHook({ hook, ...(await describe(chat)), cwd: directory, ...details });
      const answer = reply.trim() ? JSON.parse(reply) : {};
      if (answer.systemMessage) tell(answer.systemMessage);
      // News for the model may mean that the session has changed, so the briefing is fetched afresh.
      if (answer.context && hook.startsWith('tool.')) chat.briefing = undefined;
      return answer;
    } catch (error) {
      tell('session-guard is not guarding this conversation: ' + error.message);
      return {};
    }
  }

  // The conversation is in a database that the guard may be unable to open, so it travels in the payload.
  async function handOver(hook, chat) {
    const messages = await request(() => client.session.messages({ path: { id: chat.id } }));
    await describe(chat);
    await ask(hook, chat, messages && { transcript: { info: chat.info, messages } });
  }

  return {
    'chat.message': async ({ sessionID }, { parts = [] } = {}) => {
      const chat = conversation(sessionID);
      chat.busy = true;
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      chat.prompt = typed.map((part) => part.text).join('\n') || undefined;
      if (!chat.briefing) return;
      const answer = await ask('chat.message', chat, { prompt: chat.prompt });
      if (answer.context) chat.briefing = answer;
    },

    // The system prompt is rebuilt for every request, so this reaches subagents and outlasts compaction.
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const chat = conversation(sessionID);
      chat.briefing ??= ask('experimental.chat.system.transform', chat, { prompt: chat.prompt });
      const { context } = await chat.briefing;
      // Joined to the last entry, since some models accept only one system message.
      if (context) system.push([...system.splice(-1), context].join('\n\n'));
    },

    'tool.execute.before': async (input, output) => {
      if (input.tool !== 'read' && !CHANGING_TOOLS.includes(input.tool)) return;
      const chat = conversation(input.sessionID);
      const { refuse, args, context } = await ask('tool.execute.before', chat, { input, output });
      if (refuse) throw new Error(refuse);
      // In place: OpenCode ignores a new object.
      if (args) Object.assign(output.args, args);
      if (context) chat.notes.set(input.callID, context);
    },

    'tool.execute.after': async (input, output) => {
      const chat = conversation(input.sessionID);
      const answer = CHANGING_TOOLS.includes(input.tool) ? await ask('tool.execute.after', chat, { input }) : {};
      const notes = [chat.notes.get(input.callID), answer.context].filter(Boolean);
      chat.notes.delete(input.callID);
      for (const note of new Set(notes)) output.output += '\n\n' + note;
    },

    'shell.env': async ({ sessionID }, { env }) => {
      // A terminal that the person opened belongs to no conversation.
      if (!sessionID) return;
      const chat = conversation(sessionID);
      Object.assign(env, (await ask('shell.env', chat)).env);
      env.${CONVERSATION_VARIABLE} = sessionID;
      env.${PARENT_VARIABLE} = chat.info?.parentID ?? '';
    },

    'experimental.session.compacting': ({ sessionID }) =>
      handOver('experimental.session.compacting', conversation(sessionID)),

    // OpenCode does not wait for this one, so its work is queued for dispose to wait on.
    event: async ({ event: { type, properties } }) => {
      const chat = conversations.get(properties?.sessionID ?? properties?.info?.id);
      if (!chat) return;
      if (type === 'session.updated') chat.info = properties.info;
      if (type !== 'session.idle' && type !== 'session.deleted') return;
      chat.busy = false;
      chat.notes.clear();
      if (type === 'session.deleted' || chat.info?.parentID) conversations.delete(chat.id);
      background = Promise.all([background, handOver(type, chat)]);
    },

    dispose: async () => {
      await background;
      const end = (chat) => (chat.busy ? handOver('dispose', chat) : ask('dispose', chat));
      await Promise.all([...conversations.values()].map(end));
    },
  };
};
`;
}
