// Each of these modules takes a hook milliseconds to load, so it is loaded by the first call that needs it.
import { sha1, storedStream } from '../rules/small-blobs.js';

export const childProcess = () => process.getBuiltinModule('node:child_process');
export const zlib = () => process.getBuiltinModule('node:zlib');

/** A process hashes and stores up to this much by itself. Past it, loading Node's modules is the quicker. */
const SMALL_BYTES = 16 * 1024;
const done = { hashed: 0, packed: 0 };

export function digest(bytes: Buffer, algorithm = 'sha1'): string {
  done.hashed += bytes.length;
  if (algorithm === 'sha1' && done.hashed <= SMALL_BYTES) return sha1(bytes);
  return process.getBuiltinModule('node:crypto').createHash(algorithm).update(bytes).digest('hex');
}

export function deflate(bytes: Buffer): Buffer {
  done.packed += bytes.length;
  return done.packed <= SMALL_BYTES ? storedStream(bytes) : zlib().deflateSync(bytes, { level: 1 });
}

/** Milliseconds on a steady clock. The first use of `performance` would load a module too. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}
