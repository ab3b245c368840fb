export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Detects the encoding from the byte order mark, or else from the NUL byte beside a leading ASCII character. */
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
    encoding === 'utf-8' ? decodeEightBit(bytes) : littleEndian(bytes, encoding).toString('utf16le');
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

/** Where Windows-1252 differs from Latin-1: bytes 0x80 to 0x9f. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Decodes UTF-8. A file none of whose non-ASCII bytes are valid UTF-8 is read as Windows-1252 ("ANSI"). */
function decodeEightBit(bytes: Buffer): string {
  const text = bytes.toString('utf8');
  if (!text.includes('\ufffd') || /[\x80-\ufffc]/.test(text) || bytes.includes('\ufffd')) return text;
  return bytes
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  return encoding === 'utf-8' ? Buffer.from(text) : littleEndian(Buffer.from(text, 'utf16le'), encoding);
}

/** Swapping is its own inverse, so this serves both directions. */
function littleEndian(bytes: Buffer, encoding: Encoding): Buffer {
  return encoding === 'utf-16le' ? bytes : Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16();
}
