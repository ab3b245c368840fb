import path from 'node:path';
import { perCall } from '../../lib/caller.js';

const readOnlyStates = perCall((): string[] => []);

/** Skips every write to this `state/` folder for the rest of the hook call, so that a read-only workspace is still guarded. */
export function treatStateAsReadOnly(state: string): void {
  readOnlyStates()?.push(state);
}

export function isStateReadOnly(file: string): boolean {
  return readOnlyStates()?.some((state) => `${file}${path.sep}`.startsWith(`${state}${path.sep}`)) ?? false;
}
