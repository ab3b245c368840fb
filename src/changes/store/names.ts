// A file name is bytes, and need not be UTF-8. In such a name each byte past ASCII is held as a lone
// surrogate, U+DC80 to U+DCFF, which no valid name decodes to and which JSON can carry.
const ESCAPED = /[\udc80-\udcff]/u;

export function decodeName(bytes: Buffer): string {
  const text = bytes.toString('utf8');
  if (!text.includes('\ufffd') || Buffer.from(text).equals(bytes)) return text;
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : 0xdc00 + byte)));
}

export function encodeName(name: string): Buffer {
  return Buffer.from(name, ESCAPED.test(name) ? 'latin1' : 'utf8');
}

/** The names in git's NUL-separated output. */
export function splitNames(output: Buffer): string[] {
  const text = output.toString('utf8');
  const names = text.includes('\ufffd')
    ? output
        .toString('latin1')
        .split('\0')
        .map((name) => decodeName(Buffer.from(name, 'latin1')))
    : text.split('\0');
  return names.filter((name) => name !== '');
}

/** Whether git can be given these names as arguments, which must be text, and of which a system allows only so many. */
export function fitAsArguments(names: string[]): boolean {
  return names.length <= 200 && !names.some((name) => ESCAPED.test(name));
}

/** What to hand to `fs` for a name under a folder. */
export function fileAt(folder: string, name: string): string | Buffer {
  return ESCAPED.test(name)
    ? Buffer.concat([Buffer.from(`${folder}/`), encodeName(name)])
    : `${folder}/${name}`;
}
