import type { Thread, Turn } from '../../hosts/transcript-format.js';
import { addCount, type Counts } from '../../lib/lists.js';
import { quickHash } from '../../workspace/paths.js';
import { exclusionTest } from '../exclusions.js';
import { appendBatch } from '../journal/append.js';
import { type Batch, withoutTurns } from '../journal/new-records.js';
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
  /**
   * `foreign`: it belongs to another workspace. `pending`: it is empty or half written. `companion`: it is a known file
   * that is not a transcript.
   */
  verdict: 'read' | 'foreign' | 'pending' | 'companion' | 'unknown';
  /** How many messages each conversation gained. */
  added: Map<string, number>;
  /** The conversation that the file ends in. */
  last?: ConversationInfo;
}

export function describeThread(source: string, thread: Thread, agent = source): ConversationInfo {
  const { id, parent, continues, label, cwd } = thread;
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
  readonly added: Counts = new Map();
  #batches = new Map<
    string,
    Required<Pick<Batch, 'messages' | 'marks' | 'timed'>> & { info: ConversationInfo }
  >();
  #held = { turns: 0, characters: 0 };

  /** Turns without a time are dated `modified`, the last change of their file. */
  constructor(
    private readonly store: HistoryStore,
    private readonly rules: ImportOptions,
    private readonly timed: boolean,
    private readonly modified: Date,
  ) {}

  get isFull(): boolean {
    return this.#held.turns >= BATCH.turns || this.#held.characters >= BATCH.characters;
  }

  add(info: ConversationInfo, { key, twin, at, role, kind, tool, state, text, fragment, marks }: Turn): void {
    if (text.trim() === '' && !fragment) return;
    const idFor = (name: string): string => quickHash(`${info.conversation}\n${name}`);
    const dated = (time: string | undefined): string => time ?? this.modified.toISOString();
    const batch = this.#batches.get(info.conversation) ?? {
      info,
      messages: [],
      marks: [],
      timed: this.timed,
    };
    this.#batches.set(info.conversation, batch);
    const said = { id: idFor(key), at: dated(at), role, kind, tool, state, text, twin: twin && idFor(twin) };
    batch.messages.push(fragment ? { ...said, fragment: { ...fragment, of: idFor(fragment.of) } } : said);
    for (const { mark, key: target, at: from, until } of marks ?? []) {
      const record = { alias: idFor(`${target} ${mark}`), of: idFor(target), mark };
      batch.marks.push({ at: dated(from), record: until ? { ...record, from, until } : record });
    }
    batch.timed &&= at !== undefined;
    this.#held.turns++;
    this.#held.characters += text.length;
  }

  flush(): void {
    const { store, rules } = this;
    for (const { info, ...batch } of this.#batches.values()) {
      if (rules.isProxied?.(info)) continue;
      const wanted = rules.afresh ? batch : withoutTurns(batch, exclusionTest(store.workspace, info));
      const added = appendBatch(store, info, wanted);
      if (added > 0) addCount(this.added, info.conversation, added);
    }
    this.#batches = new Map();
    this.#held = { turns: 0, characters: 0 };
  }
}
