import * as z from 'zod/mini';
import { objectOf } from '../../lib/json.js';
import { shellQuote } from '../../lib/text.js';

export interface QdrantSinkConfig {
  name: string;
  type: 'qdrant';
  url: string;
  collection?: string;
  /** The variable that holds the API key. The key itself never belongs in a committed file. */
  apiKeyEnv?: string;
}

export type SinkConfig = { name: string; type: 'command'; command: string[] } | QdrantSinkConfig;

export const DEFAULT_COLLECTION = 'session-guard';

export const SINKS_HELP =
  'a list of {"name", "type": "command", "command": [program, arguments…]} or {"name", "type": "qdrant", "url", "collection"?, "apiKeyEnv"?}, where a name is letters, digits, - and _, and a url is http(s) with no password or query';

export function sinkSchema(): z.ZodMiniType<SinkConfig> {
  const name = z.string().check(z.regex(/^[\w-]{1,64}$/));
  return z.union([
    z.strictObject({ name, type: z.literal('command'), command: z.array(z.string()).check(z.minLength(1)) }),
    z.strictObject({
      name,
      type: z.literal('qdrant'),
      url: z.string().check(z.regex(/^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/)),
      collection: z.optional(name),
      apiKeyEnv: z.optional(name),
    }),
  ]);
}

/** A key of a sink's entry that this release does not know, if it has one. */
export function unknownSinkKey(sink: unknown): string | undefined {
  const known = ['name', 'type', 'command', 'url', 'collection', 'apiKeyEnv'];
  return Object.keys(objectOf(sink)).find((key) => !known.includes(key));
}

/** All that a person agrees to by enabling the sink, so nothing in it is cut short. */
export function describeSink(sink: SinkConfig): string {
  if (sink.type === 'command') return `runs ${sink.command.map(shellQuote).join(' ')}`;
  const key = sink.apiKeyEnv ? `, with the key in $${sink.apiKeyEnv}` : '';
  return `sends to ${sink.url}, collection ${sink.collection ?? DEFAULT_COLLECTION}${key}`;
}
