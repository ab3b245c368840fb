import { asGuardError } from '../../lib/errors.js';
import type { JsonObject } from '../../lib/json.js';
import { maskSecrets } from '../../lib/secrets.js';

/** Clients cut or refuse a tool's result at about 10,000 tokens and more. */
const MOST_PAGE_CHARACTERS = 30_000;
const MOST_TEXT_CHARACTERS = 10_000;

interface ToolResult extends JsonObject {
  content: { type: 'text'; text: string }[];
  isError: boolean;
}

/** The document that `--json` prints, for a failure too, as a tool's result. */
export async function resultOf(run: () => Promise<JsonObject>): Promise<ToolResult> {
  let document: JsonObject;
  try {
    document = { ok: true, ...(await run()) };
  } catch (thrown) {
    const { code, message, hints, facts } = asGuardError(thrown);
    document = { ok: false, error: { code, message, hints, ...facts } };
  }
  return { content: [{ type: 'text', text: serialise(document) }], isError: !document.ok };
}

/** Every string is masked, whichever command it came from, and only then cut. */
function serialise(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) => {
    if (typeof inner !== 'string') return inner;
    const text = maskSecrets(inner);
    const extra = text.length - MOST_TEXT_CHARACTERS;
    return extra > 0 ? `${text.slice(0, MOST_TEXT_CHARACTERS)}… [${extra} more characters]` : text;
  });
}

/** As many of `items` from `offset` as fit one result, under `key`. If more follow, `next` is their offset. */
export function page(key: string, items: Iterable<unknown>, offset = 0): JsonObject {
  const shown: unknown[] = [];
  let [total, room] = [0, MOST_PAGE_CHARACTERS];
  for (const item of items) {
    if (total++ < offset || room < 0) continue;
    room -= serialise(item).length;
    if (room >= 0 || shown.length === 0) shown.push(item);
  }
  const next = offset + shown.length;
  return { [key]: shown, ...(next < total && { next, total }) };
}
