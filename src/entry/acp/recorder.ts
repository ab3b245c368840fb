import { excludeProxiedTurn } from '../../history/exclusions.js';
import type { LiveMessage } from '../../history/journal/live.js';
import type { ConversationInfo, HistoryStore } from '../../history/journal/types.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import { warnOnError } from '../../workspace/store.js';
import { BufferedJournal } from './buffered-journal.js';
import { listOf } from './frame.js';

const SPEAKERS = new Map<unknown, Omit<LiveMessage, 'text'>>([
  ['user_message_chunk', { role: 'user' }],
  ['agent_message_chunk', { role: 'assistant' }],
  ['agent_thought_chunk', { role: 'assistant', kind: 'thought' }],
]);

/** Notes that come in chunks, whole, or both: the fields that hold each one's id and its content. */
const NOTES = new Map<unknown, { id: string; content: string; chunk?: true }>([
  ['session_message_chunk', { id: 'messageId', content: 'content', chunk: true }],
  ['session_message', { id: 'messageId', content: 'content' }],
  ['compaction_summary_chunk', { id: 'compactionId', content: 'content', chunk: true }],
  ['compaction_update', { id: 'compactionId', content: 'summary' }],
]);
const MAX_REMEMBERED_NOTES = 16;

interface OpenCall {
  tool?: string;
  input: string;
  /** Each update replaces it, so only the last is kept. */
  output: string;
}

/** Turns one conversation's traffic into journal entries. */
export class Recorder {
  readonly #journal: BufferedJournal;
  readonly #calls = new Map<unknown, OpenCall>();
  /** What has been recorded of the latest notes. */
  readonly #notes = new Map<string, string>();
  /** Prompts without an answer. A client may send one while another runs. */
  #turns = 0;
  /** Whether anything has been said since the last turn ended. */
  #spoken = false;
  #endExclusion?: () => void;

  constructor(
    private readonly store: HistoryStore,
    readonly info: ConversationInfo,
  ) {
    this.#journal = new BufferedJournal(store, info);
  }

  get busy(): boolean {
    return this.#turns > 0;
  }

  /** Makes the id loadable before there is a turn. */
  create(): void {
    this.#journal.add({ do: 'create' });
  }

  /** `agentId` is the agent's own id for the conversation, under which it may keep a transcript of this turn. */
  beginTurn(prompt: unknown, agentId: string): void {
    const { store } = this;
    if (!this.busy && store.config.history)
      this.#endExclusion = warnOnError(store, () =>
        excludeProxiedTurn(store, agentId, this.info.conversation),
      );
    this.#turns++;
    this.#say({ role: 'user', text: blocksText(prompt) });
  }

  update(update: JsonObject): void {
    const { sessionUpdate: kind, content } = update;
    const speaker = SPEAKERS.get(kind);
    // The client's prompt is recorded already, so skip the agent's echo. A subagent's prompt comes only here.
    if (speaker?.role === 'user' && !this.info.parent) return;
    if (speaker) this.#say({ ...speaker, text: blockText(content) }, asString(update.messageId) ?? '');
    else if (kind === 'tool_call' || kind === 'tool_call_update') this.toolCall(update);
    else this.#noteUpdate(update);
  }

  /** A whole note often repeats its chunks, or an earlier version of itself. Only what is new is recorded. */
  #noteUpdate(update: JsonObject): void {
    const fields = NOTES.get(update.sessionUpdate);
    if (!fields) return;
    const key = `${fields.id} ${asString(update[fields.id]) ?? ''}`;
    const before = this.#notes.get(key) ?? '';
    const content = update[fields.content];
    const text = fields.chunk ? before + blockText(content) : blocksText(content);
    const unbroken = (whole: string): string => whole.replaceAll('\n', '');
    // Blocks are joined by line breaks, and chunks by nothing.
    if (text === '' || (!fields.chunk && unbroken(text) === unbroken(before))) return;
    this.#notes.set(key, text);
    for (const oldest of this.#notes.keys())
      if (this.#notes.size > MAX_REMEMBERED_NOTES) this.#notes.delete(oldest);
    if (fields.chunk) this.#say({ role: 'system', kind: 'note', text: blockText(content) }, key);
    else this.note(before !== '' && text.startsWith(before) ? text.slice(before.length).trimStart() : text);
  }

  /**
   * Agents announce a call in an update or in a request for permission, and may complete its input later.
   * So it is streamed, and reads as one message unless something else is said in between.
   */
  toolCall(fields: JsonObject): void {
    const { toolCallId: id, status } = fields;
    const known = this.#calls.get(id);
    const call = known ?? { input: '', output: '' };
    this.#calls.set(id, call);
    call.tool ??= asString(fields.name) ?? asString(fields.kind);
    if (fields.content || fields.rawOutput)
      call.output = blocksText(fields.content) || rawText(fields.rawOutput);
    // While a call is pending, its input may come again with every token.
    const input = known && status === 'pending' ? '' : rawText(fields.rawInput);
    const title = known ? '' : (asString(fields.title) ?? 'Tool call');
    const text = input && input !== call.input ? `${title}\n${input}` : title;
    call.input = input || call.input;
    this.#say({ role: 'assistant', kind: 'tool-call', tool: call.tool, text }, String(id));
    if (status !== 'completed' && status !== 'failed') return;
    this.#result(call);
    this.#calls.delete(id);
  }

  note(text: string): void {
    this.#say({ role: 'system', kind: 'note', text });
  }

  /** Returns once the turn is on the disk. */
  endTurn(interrupted: boolean): void {
    this.#turns = Math.max(0, this.#turns - 1);
    if (!this.busy) {
      for (const call of this.#calls.values()) this.#result(call);
      this.#calls.clear();
      warnOnError(this.store, () => this.#endExclusion?.());
      this.#endExclusion = undefined;
    }
    if (interrupted || this.#spoken) this.#journal.add({ do: 'end', interrupted });
    this.#spoken = false;
  }

  /** `cutOff` is true for a subagent whose parent's turn never finished. */
  close(cutOff: boolean): void {
    const interrupted = this.busy || (cutOff && this.#spoken);
    this.#turns = 0;
    this.endTurn(interrupted);
    this.#journal.close();
  }

  #result({ tool, output }: OpenCall): void {
    this.#say({ role: 'tool', kind: 'tool-result', tool, text: output });
  }

  /** With a `key`, the message is a fragment. */
  #say(message: LiveMessage, key?: string): void {
    if (message.text === '') return;
    this.#spoken = true;
    this.#journal.add(key === undefined ? { do: 'append', message } : { do: 'stream', message, key });
  }
}

/** A content block as the journal keeps it. Pictures and sounds are named, and their bytes left out. */
export function blockText(value: unknown): string {
  const block = objectOf(value);
  if (block.type === 'text') return asString(block.text) ?? '';
  if (block.type === 'content') return blockText(block.content);
  const resource = objectOf(block.resource);
  const name = [block.uri, resource.uri, block.path, block.mimeType].find(asString);
  const label = `[${[asString(block.type) ?? 'unknown', name].filter(Boolean).join(' ')}]`;
  const text = asString(resource.text) ?? asString(block.newText);
  return text ? `${label}\n${text}` : label;
}

export function blocksText(blocks: unknown): string {
  return listOf(blocks).map(blockText).join('\n');
}

/** A tool's raw input or output; empty if there is nothing in it. */
function rawText(value: unknown): string {
  if (typeof value === 'string') return value;
  const text = JSON.stringify(value ?? {});
  return text === '{}' ? '' : text;
}
