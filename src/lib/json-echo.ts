const LONG = 256 * 1024;
const MARK = '\0echo';

/**
 * `JSON.stringify` for an answer that repeats a long string of the request, as a redirect repeats the file's
 * contents. Escaping megabytes again is slow, so the string is copied as the request spelled it.
 * The answer must hold such a string unchanged, under the key that it had in `original`.
 */
export function stringifyEchoing(
  answer: unknown,
  original: Record<string, unknown>,
  requestText: string,
): string {
  let literal: string | undefined;
  const text = JSON.stringify(answer, (key, value: unknown) => {
    if (literal !== undefined || typeof value !== 'string' || value.length < LONG || value !== original[key])
      return value;
    literal = literalUnder(key, requestText);
    return literal === undefined ? value : MARK;
  });
  if (literal === undefined) return text;
  const [before, after, ...more] = text.split(JSON.stringify(MARK));
  return more.length > 0 ? JSON.stringify(answer) : `${before}${literal}${after}`;
}

/** Undefined unless the key appears only once, since only then is it certain which value is meant. */
function literalUnder(key: string, json: string): string | undefined {
  const name = JSON.stringify(key);
  const at = json.indexOf(name);
  const start = at + name.length + 1;
  if (at < 0 || !json.startsWith(':"', start - 1)) return undefined;
  for (let end = json.indexOf('"', start + 1); end > 0; end = json.indexOf('"', end + 1)) {
    let escapes = 0;
    while (json[end - 1 - escapes] === '\\') escapes++;
    if (escapes % 2 === 0) return json.includes(name, end) ? undefined : json.slice(start, end + 1);
  }
  return undefined;
}
