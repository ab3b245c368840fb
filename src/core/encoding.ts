export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** By the byte order mark, else by where the NUL of a leading ASCII character falls. */
export function encodingOf(bytes: Uint8Array): Encoding {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

/** The text of a file as an editor would show it, with no byte order mark. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  const text =
    encoding === 'utf-8' ? bytes.toString('utf8') : littleEndian(bytes, encoding).toString('utf16le');
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  return encoding === 'utf-8' ? Buffer.from(text) : littleEndian(Buffer.from(text, 'utf16le'), encoding);
}

/** Swapping is its own inverse, so this serves both directions. */
function littleEndian(bytes: Buffer, encoding: Encoding): Buffer {
  return encoding === 'utf-16le' ? bytes : Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16();
}
