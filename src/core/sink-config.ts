import * as z from 'zod/mini';

export type SinkConfig =
  | { name: string; type: 'command'; command: string[] }
  | { name: string; type: 'qdrant'; url: string; collection?: string; apiKeyEnv?: string };

export const SINKS_HELP =
  'a list of {"name", "type": "command", "command": [program, arguments…]} or {"name", "type": "qdrant", "url", "collection"?, "apiKeyEnv"?}';

export function sinkSchema(): z.ZodMiniType<SinkConfig> {
  const name = z.string().check(z.regex(/^[\w-]{1,64}$/));
  return z.union([
    z.strictObject({ name, type: z.literal('command'), command: z.array(z.string()).check(z.minLength(1)) }),
    z.strictObject({
      name,
      type: z.literal('qdrant'),
      url: z.string().check(z.regex(/^https?:\/\/\S+$/)),
      collection: z.optional(name),
      apiKeyEnv: z.optional(name),
    }),
  ]);
}
