import path from 'node:path';

const readOnlyStates = new Set<string>();

/** Runs `work` while skipping every write to this `state/` folder, so that a read-only workspace is still guarded. */
export async function withoutNotes<T>(state: string, work: () => Promise<T>): Promise<T> {
  readOnlyStates.add(state);
  try {
    return await work();
  } finally {
    readOnlyStates.delete(state);
  }
}

export function isStateReadOnly(file: string): boolean {
  return [...readOnlyStates].some((state) => `${file}${path.sep}`.startsWith(`${state}${path.sep}`));
}
