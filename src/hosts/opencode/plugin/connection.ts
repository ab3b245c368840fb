// The part of the plugin that both versions of OpenCode share.
import { connectToGuard, isChangingTool, isJudgedTool, type PluginAnswer } from '../../hook-runner.js';

const API_TIMEOUT_MS = 10_000;
/** A permission that is answered sooner than this was answered by a rule or a flag, and nobody saw a dialog. */
const DIALOG_DELAY_MS = 1000;

export type Arguments = Record<string, unknown>;

export type InConversation = { sessionID: string };
/** `id` is that of a permission or a shell, and `requestID` that of a permission that is answered. */
export type EventData = Partial<InConversation> & { id?: string; requestID?: string };

export interface Call extends InConversation {
  tool: string;
  callID: string;
  args?: Arguments;
}

export interface ConversationInfo {
  id: string;
  parentID?: string;
  agent?: string;
}

/** What each version must provide. */
interface Api {
  info(id: string): Promise<ConversationInfo | undefined>;
  messages(id: string): Promise<unknown[] | undefined>;
  warn(message: string): void;
}

interface Conversation {
  id: string;
  info?: ConversationInfo;
  /** It is in the middle of a turn. */
  busy?: boolean;
  prompt?: string;
  briefing?: PluginAnswer | Promise<PluginAnswer>;
  /** The calls that have not ended, by id, each with any text that the guard gave for the model. */
  calls: Map<string, string | undefined>;
  /** How the present turn went wrong, if it did. */
  ending?: { interrupted?: boolean; error?: string };
}

/** A call to OpenCode's own API gives undefined if it fails, or if it hangs as the server shuts down. */
export function request<T>(send: () => Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), API_TIMEOUT_MS);
    Promise.resolve()
      .then(send)
      .then(resolve, () => resolve(undefined))
      .finally(() => clearTimeout(timer));
  });
}

export function errorCode(status: number | undefined): string {
  return status === 429 ? 'rate_limit' : 'unknown';
}

export class Connection {
  readonly conversations = new Map<string, Conversation>();
  readonly #askGuard = connectToGuard('opencode');
  /** The timers of the permissions that wait for an answer, by their ids. */
  readonly #dialogs = new Map<string, NodeJS.Timeout>();
  /** OpenCode does not wait for an event's handler, so `dispose` waits for what those have sent. */
  #sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly directory: string,
    private readonly api: Api,
  ) {}

  conversation(id: string): Conversation {
    const chat = this.conversations.get(id) ?? { id, calls: new Map() };
    this.conversations.set(id, chat);
    return chat;
  }

  async ask(hook: string, chat: Conversation, details?: object): Promise<PluginAnswer> {
    const info = await this.#infoOf(chat);
    const agent = { session_id: chat.id, parent_session_id: info?.parentID, agent_type: info?.agent };
    const answer = await this.#askGuard({ hook, ...agent, cwd: this.directory, ...details }, this.api.warn);
    // News for the model may mean that the session has changed, so the briefing is fetched again.
    if (answer.context && hook.startsWith('tool.')) chat.briefing = undefined;
    return answer;
  }

  async prompted(id: string, prompt: string): Promise<void> {
    const chat = this.conversation(id);
    chat.busy = true;
    chat.prompt = prompt || undefined;
    chat.ending = undefined;
    if (!chat.briefing) return;
    const answer = await this.ask('chat.message', chat, { prompt: chat.prompt });
    if (answer.context) chat.briefing = answer;
  }

  /** The system prompt is rebuilt for every request, so a briefing there reaches subagents and outlasts compaction. */
  async briefing(id: string): Promise<string | undefined> {
    const chat = this.conversation(id);
    chat.briefing ??= this.ask('experimental.chat.system.transform', chat, { prompt: chat.prompt });
    return (await chat.briefing).context;
  }

  /** Throws a refusal. Returns the arguments to use in place of the call's own, if there are any. */
  async beforeTool(input: Call, args: Arguments): Promise<Arguments | undefined> {
    if (!isJudgedTool(input.tool)) return undefined;
    const chat = this.conversation(input.sessionID);
    const answer = await this.ask('tool.execute.before', chat, { input, output: { args } });
    if (answer.refuse) throw new Error(answer.refuse);
    chat.calls.set(input.callID, answer.context);
    return answer.args;
  }

  /** Returns the text to add to the tool's result, which may be empty. */
  async afterTool(input: Call, details?: object): Promise<string> {
    const chat = this.conversation(input.sessionID);
    const before = chat.calls.get(input.callID);
    chat.calls.delete(input.callID);
    const answer = isChangingTool(input.tool)
      ? await this.ask('tool.execute.after', chat, { ...details, input })
      : {};
    return [...new Set([before, answer.context])].map((text) => (text ? `\n\n${text}` : '')).join('');
  }

  /** For a call that was denied or that threw, and so has no `afterTool`. */
  toolFailed({ tool, sessionID, callID }: Call): void {
    const chat = this.conversations.get(sessionID);
    if (chat?.calls.delete(callID) && isChangingTool(tool))
      this.#track(this.ask('tool.failed', chat, { input: { tool, callID } }));
  }

  /** The events that both versions have. */
  onEvent(type: string, { sessionID = '', id = '', requestID = '' }: EventData, callID?: string): void {
    const chat = this.conversations.get(sessionID);
    if (type === 'permission.replied') {
      clearTimeout(this.#dialogs.get(requestID));
      this.#dialogs.delete(requestID);
    } else if (type === 'permission.asked' && chat) {
      const report = (): void => this.#track(this.ask(type, chat, { input: { callID } }));
      this.#dialogs.set(id, setTimeout(report, DIALOG_DELAY_MS));
    } else if (type === 'session.deleted' && chat) void this.stopped(type, chat);
  }

  compacting(id: string): Promise<void> {
    return this.#sendTranscript('experimental.session.compacting', this.conversation(id));
  }

  stopped(hook: 'session.idle' | 'session.deleted', chat: Conversation, details?: object): Promise<void> {
    chat.busy = false;
    chat.calls.clear();
    if (hook === 'session.deleted' || chat.info?.parentID) this.conversations.delete(chat.id);
    const sent = this.#sendTranscript(hook, chat, { ...chat.ending, ...details });
    this.#track(sent);
    return sent;
  }

  async dispose(): Promise<void> {
    for (const timer of this.#dialogs.values()) clearTimeout(timer);
    await this.#sending;
    const end = (chat: Conversation): Promise<unknown> =>
      chat.busy ? this.#sendTranscript('dispose', chat) : this.ask('dispose', chat);
    await Promise.all([...this.conversations.values()].map(end));
  }

  /** The conversation is in a database that the guard may be unable to open, so it travels in the payload. */
  async #sendTranscript(hook: string, chat: Conversation, details?: object): Promise<void> {
    const messages = await request(() => this.api.messages(chat.id));
    const transcript = messages && { info: await this.#infoOf(chat), messages };
    await this.ask(hook, chat, { ...details, transcript });
  }

  #track(sent: Promise<unknown>): void {
    this.#sending = this.#sending.then(() => sent);
  }

  async #infoOf(chat: Conversation): Promise<ConversationInfo | undefined> {
    chat.info ??= await request(() => this.api.info(chat.id));
    return chat.info;
  }
}
