import { historyOf } from '../../hosts/histories.js';
import { byClient, judgeSpeaker } from '../../hosts/speaker.js';
import type { Wording } from '../../hosts/wording.js';
import { readBlocks } from '../../workspace/files/lines.js';
import { quickHash } from '../../workspace/paths.js';
import { decodeLine, type Mark, type StoredMessage } from './format.js';
import type { Message } from './types.js';

/**
 * The ends of `"mark":"` and `"late":true`, which select the lines worth parsing. A byte search stops at every
 * occurrence of its first byte, so starting at the quote would make it several times slower.
 */
const KEYS = ['k":"', ':true'];

/**
 * Corrects who said each message, at read time: clients store some of their own text as if the person had typed it.
 * The journal keeps each text as its client stored it, so an improved rule also applies to existing journals.
 */
export class Corrections {
  readonly #wording: Wording | undefined;
  readonly #marks = new Set<string>();
  readonly #abandoned: Mark[] = [];
  #late: StoredMessage[] = [];

  /** The search for marks begins at `scanned`. A mark comes after its message, so earlier ones do not matter. */
  constructor(
    private readonly descriptor: number,
    source: string,
    private scanned = 0,
  ) {
    this.#wording = historyOf(source)?.wording;
  }

  /** Splits and relabels a stored message. `end` is its end offset, and marks are searched for after that. */
  apply(stored: Message, end: number): Message[] {
    if (!this.#wording) return [stored];
    if (end > this.scanned) this.#scan();
    const message: Message = this.#isAbandoned(stored) ? { ...stored, state: 'abandoned' } : stored;
    const has = (mark: Mark['mark']): boolean => this.#marks.has(`${mark} ${stored.id}`);
    if (has('verbatim')) return [message];
    const parts = has('note') ? [byClient(message.text)] : judgeSpeaker(this.#wording, message);
    if (!parts) return [message];
    const { role, kind, tool, text, ...shared } = message;
    return parts.map((part, index) => ({
      ...shared,
      ...part,
      id: index === 0 ? stored.id : quickHash(`${stored.id} part ${index}`),
    }));
  }

  /** The late prompts that were said no later than `at`, each once. `end` is as for `apply`. */
  takeLate(at: string, end: number): StoredMessage[] {
    if (this.#wording && end > this.scanned) this.#scan();
    if (this.#late.length === 0) return [];
    const due = this.#late.filter((prompt) => prompt.at <= at);
    this.#late = this.#late.filter((prompt) => prompt.at > at);
    return due;
  }

  #isAbandoned({ id, at }: Message): boolean {
    return this.#abandoned.some(({ of, from = '', until = '' }) => of === id || (from < at && at < until));
  }

  #scan(): void {
    for (const { bytes, end, ended } of readBlocks(this.descriptor, this.scanned)) {
      if (ended) this.scanned = end;
      if (!KEYS.some((key) => bytes.includes(key))) continue;
      const lines = bytes.toString().split('\n');
      for (const line of lines.filter((text) => KEYS.some((key) => text.includes(key)))) {
        for (const record of decodeLine(line).records) {
          if ('id' in record && record.late) this.#late.push(record);
          if (!('mark' in record)) continue;
          if (record.mark === 'abandoned') this.#abandoned.push(record);
          else this.#marks.add(`${record.mark} ${record.of}`);
        }
      }
    }
  }
}
