import { GuardError } from './errors.js';

const MEGABYTE = 1024 * 1024;

/** Size limits, far above real use. Larger input is refused before it is parsed. */
export const LIMITS = {
  payloadBytes: 64 * MEGABYTE,
  metadataBytes: 4 * MEGABYTE,
  configBytes: MEGABYTE,
  topicCharacters: 100_000,
} as const;

export function tooLargeError(what: string, limitBytes: number): GuardError {
  return new GuardError('too-large', `${what} is larger than the limit of ${limitBytes / MEGABYTE} MB.`);
}
