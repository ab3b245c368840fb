import { hookRunnerText } from '../hook-runner.js';
import { VERSION_1 } from './plugin-v1.js';
import { VERSION_2 } from './plugin-v2.js';

/**
 * The plugin that `init` writes: one file that both major versions load. It runs inside OpenCode's Bun, and must
 * load in a clone that lacks this package, so it imports only built-in modules. OpenCode takes any exception as a
 * refusal of the tool call.
 */
export function pluginText(hookLine: string, nodeScript?: string): string {
  return `// Written by session-guard init. Do not edit it. It passes OpenCode's hooks to the guard and
// applies the answers. If the guard cannot be reached, the tool runs.
${hookRunnerText(hookLine, nodeScript)}
const API_TIMEOUT_MS = 10000;
const CHANGING_TOOLS = ['write', 'edit', 'apply_patch', 'patch', 'bash', 'shell'];

// A call to OpenCode's own API gives undefined if it fails, or hangs as the server shuts down.
function request(send) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, API_TIMEOUT_MS);
    Promise.resolve()
      .then(send)
      .then(resolve, () => resolve())
      .finally(() => clearTimeout(timer));
  });
}

// What both versions share. The api has info(id), messages(id) and warn(message).
function connect(directory, api) {
  const conversations = new Map();
  const shown = new Set();

  function tell(message) {
    if (!shown.has(message)) api.warn(message);
    shown.add(message);
  }

  function conversation(id) {
    if (!conversations.has(id)) conversations.set(id, { id, notes: new Map() });
    return conversations.get(id);
  }

  async function describe(chat) {
    chat.info ??= await request(() => api.info(chat.id));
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
  async function sendTranscript(hook, chat, details) {
    const messages = await request(() => api.messages(chat.id));
    await describe(chat);
    await ask(hook, chat, { ...details, ...(messages && { transcript: { info: chat.info, messages } }) });
  }

  async function prompted(id, prompt) {
    const chat = conversation(id);
    chat.busy = true;
    chat.prompt = prompt || undefined;
    if (!chat.briefing) return;
    const answer = await ask('chat.message', chat, { prompt: chat.prompt });
    if (answer.context) chat.briefing = answer;
  }

  // The system prompt is rebuilt for every request, so a briefing there reaches subagents and outlasts compaction.
  async function briefing(id) {
    const chat = conversation(id);
    chat.briefing ??= ask('experimental.chat.system.transform', chat, { prompt: chat.prompt });
    return (await chat.briefing).context;
  }

  // Throws a refusal. Returns the arguments to use in place of the call's own, if there are any.
  async function beforeTool(input, args) {
    if (input.tool !== 'read' && !CHANGING_TOOLS.includes(input.tool)) return undefined;
    const chat = conversation(input.sessionID);
    const answer = await ask('tool.execute.before', chat, { input, output: { args } });
    if (answer.refuse) throw new Error(answer.refuse);
    if (answer.context) chat.notes.set(input.callID, answer.context);
    return answer.args;
  }

  // Returns the texts to add to the tool's result.
  async function afterTool(input, details) {
    const chat = conversation(input.sessionID);
    const changes = CHANGING_TOOLS.includes(input.tool);
    const answer = changes ? await ask('tool.execute.after', chat, { ...details, input }) : {};
    const notes = [chat.notes.get(input.callID), answer.context].filter(Boolean);
    chat.notes.delete(input.callID);
    return [...new Set(notes)];
  }

  // OpenCode does not wait for an event's handler, so its work is queued for dispose to wait on.
  let background = Promise.resolve();
  function stopped(hook, chat, details) {
    chat.busy = false;
    chat.notes.clear();
    if (hook === 'session.deleted' || chat.info?.parentID) conversations.delete(chat.id);
    const sent = sendTranscript(hook, chat, details);
    background = Promise.all([background, sent]);
    return sent;
  }

  async function dispose() {
    await background;
    const end = (chat) => (chat.busy ? sendTranscript('dispose', chat) : ask('dispose', chat));
    await Promise.all([...conversations.values()].map(end));
  }

  return { conversations, conversation, ask, sendTranscript, prompted, briefing, beforeTool, afterTool, stopped, dispose };
}

${VERSION_1}
${VERSION_2}
export default { id: 'session-guard', server: SessionGuard, setup };
`;
}
