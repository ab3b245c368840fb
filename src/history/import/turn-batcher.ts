import type { Thread, Turn } from '../../hosts/transcript-format.js';
import { quickHash } from '../../workspace/paths.js';
import { exclusionTest } from '../exclusions.js';
import { appendBatch } from '../journal/append.js';
import type { Mark } from '../journal/format.js';
import type { Incoming } from '../journal/new-records.js';
import { withoutTurns } from '../journal/new-records.js';
import type { ConversationInfo, HistoryStore } from '../journal/types.js';

const BATCH = { turns: 2000, characters: 2_000_000 };

export interface ImportOptions {
  /** Which conversations to take. By default, all. */
  accepts?: (thread: Thread) => boolean;
  /** Read from the start, whatever the cursor says. Turns that are journalled are still not added again. */
  afresh?: boolean;
  /** Who is speaking in a main conversation, where that is known better than from the transcript. */
  agent?: string;
  /** In a hook, the client that reported this file as its transcript. */
  host?: string;
  /** Whether the ACP proxy is recording this conversation, so that its turns must not be taken again. */
  isProxied?: (info: ConversationInfo) => boolean;
}

/** What came of reading one file. */
export interface ReadResult {
  /** `foreign` is another workspace's; `pending` is empty or half written; `companion` lies beside transcripts. */
  verdict: 'read' | 'foreign' | 'pending' | 'companion' | 'unknown';
  /** How many messages each conversation gained. */
  added: Map<string, number>;
  /** The conversation that the file ends in. */
  last?: ConversationInfo;
}

export function describeThread(
  source: string,
  { id, parent, continues, label, cwd }: Thread,
  agent = source,
): ConversationInfo {
  return {
    conversation: `${source}-${id}`,
    source,
    agent: parent || label ? `${source}/${label ?? 'subagent'}` : agent,
    parent: parent && `${source}-${parent}`,
    continues: continues && `${source}-${continues}`,
    cwd,
  };
}

/** Gathers a source's turns into batches for the journal. A cursor may move only after `flush`. */
export class TurnBatcher {
  readonly added = new Map<string, number>();
  readonly #store: HistoryStore;
  readonly #rules: ImportOptions;
  readonly #timed: boolean;
  /** Turns without a time are taken to be as old as the last change of their file. */
  readonly #modifiedAt: string;
  #batches = new Map<
    string,
    { info: ConversationInfo; messages: Incoming[]; marks: { at: string; record: Mark }[]; timed: boolean }
  >();
  #held = { turns: 0, characters: 0 };

  constructor(store: HistoryStore, rules: ImportOptions, timed: boolean, modified: Date) {
    [this.#store, this.#rules, this.#timed, this.#modifiedAt] = [store, rules, timed, modified.toISOString()];
  }

  get isFull(): boolean {
    return this.#held.turns >= BATCH.turns || this.#held.characters >= BATCH.characters;
  }

  add(info: ConversationInfo, { key, twin, at, role, kind, tool, state, text, fragment, marks }: Turn): void {
    if (text.trim() === '' && !fragment) return;
    const idFor = (name: string): string => quickHash(`${info.conversation}\n${name}`);
    const batch = this.#batches.get(info.conversation) ?? {
      info,
      messages: [],
      marks: [],
      timed: this.#timed,
    };
    this.#batches.set(info.conversation, batch);
    const said = {
      id: idFor(key),
      at: at ?? this.#modifiedAt,
      role,
      kind,
      tool,
      state,
      text,
      twin: twin && idFor(twin),
    };
    batch.messages.push(fragment ? { ...said, fragment: { ...fragment, of: idFor(fragment.of) } } : said);
    for (const { mark, key: target, at: from, until } of marks ?? []) {
      const record = {
        alias: idFor(`${target} ${mark}`),
        of: idFor(target),
        mark,
        ...(until && { from, until }),
      };
      batch.marks.push({ at: from ?? this.#modifiedAt, record });
    }
    batch.timed &&= at !== undefined;
    this.#held.turns++;
    this.#held.characters += text.length;
  }

  flush(): void {
    for (const [conversation, { info, ...batch }] of this.#batches) {
      if (this.#rules.isProxied?.(info)) continue;
      const wanted = this.#rules.afresh
        ? batch
        : withoutTurns(batch, exclusionTest(this.#store.workspace, info));
      const added = appendBatch(this.#store, info, wanted);
      if (added > 0) this.added.set(conversation, (this.added.get(conversation) ?? 0) + added);
    }
    this.#batches = new Map();
    this.#held = { turns: 0, characters: 0 };
  }
}
