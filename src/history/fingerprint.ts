import { bytesAt } from '../workspace/descriptors.js';
import { quickHash } from '../workspace/paths.js';

const FINGERPRINT_BYTES = 4096;

/** A hash of the file's first bytes and of those before `offset`. It stays the same while the file is only appended to. */
export function fingerprintAt(descriptor: number, offset: number): string {
  const length = Math.min(offset, FINGERPRINT_BYTES);
  const windows = [0, offset - length].map((start) => bytesAt(descriptor, start, length).toString('latin1'));
  return quickHash(windows.join(''));
}
