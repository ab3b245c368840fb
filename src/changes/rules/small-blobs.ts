// Loading `node:crypto` and `node:zlib` costs a hook about half of Node's whole start-up, and an edit needs
// them for one small file. These give the same blob id and a valid zlib stream without either.

/** SHA-1, as in FIPS 180-4. */
export function sha1(bytes: Buffer): string {
  const padded = Buffer.alloc((bytes.length + 72) & ~63);
  bytes.copy(padded);
  padded[bytes.length] = 0x80;
  padded.writeUInt32BE(bytes.length * 8, padded.length - 4);
  const view = new DataView(padded.buffer, padded.byteOffset, padded.length);
  const words = new Int32Array(80);
  let state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
  for (let block = 0; block < padded.length; block += 64) {
    let [a, b, c, d, e] = state as [number, number, number, number, number];
    for (let t = 0; t < 80; t++) {
      const mixed =
        t < 16
          ? 0
          : (words[t - 3] as number) ^
            (words[t - 8] as number) ^
            (words[t - 14] as number) ^
            (words[t - 16] as number);
      const word = t < 16 ? view.getInt32(block + t * 4) : (mixed << 1) | (mixed >>> 31);
      words[t] = word;
      let round: number;
      if (t < 20) round = ((b & c) | (~b & d)) + 0x5a827999;
      else if (t < 40) round = (b ^ c ^ d) + 0x6ed9eba1;
      else if (t < 60) round = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
      else round = (b ^ c ^ d) + 0xca62c1d6;
      const next = (((a << 5) | (a >>> 27)) + round + e + word) | 0;
      e = d;
      d = c;
      c = (b << 30) | (b >>> 2);
      b = a;
      a = next;
    }
    state = [a, b, c, d, e].map((value, index) => (value + (state[index] as number)) | 0);
  }
  return state.map((value) => (value >>> 0).toString(16).padStart(8, '0')).join('');
}

/** A zlib stream (RFC 1950) of one block that is not compressed. It holds up to 65,535 bytes. */
export function storedStream(bytes: Buffer): Buffer {
  let [low, high] = [1, 0];
  for (let index = 0; index < bytes.length; index++) {
    low = (low + (bytes[index] as number)) % 65521;
    high = (high + low) % 65521;
  }
  const { length } = bytes;
  const header = [0x78, 0x01, 0x01, length, length >>> 8, ~length, ~length >>> 8];
  return Buffer.concat([Buffer.from(header), bytes, Buffer.from([high >>> 8, high, low >>> 8, low])]);
}
