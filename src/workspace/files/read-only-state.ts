import path from 'node:path';

const readOnlyStates = new Set<string>();

/** Runs `work` with every note for this `state/` folder dropped, so that a call is judged where none can be kept. */
export async function withoutNotes<T>(state: string, work: () => Promise<T>): Promise<T> {
  readOnlyStates.add(state);
  try {
    return await work();
  } finally {
    readOnlyStates.delete(state);
  }
}

export function isDropped(file: string): boolean {
  return [...readOnlyStates].some((state) => `${file}${path.sep}`.startsWith(`${state}${path.sep}`));
}
