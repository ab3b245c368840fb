import path from 'node:path';
import { ignoringErrors } from '../lib/errors.js';
import { named } from '../lib/text.js';
import { listFolder, lstatOf, readNote, statOf, writeNote } from './files.js';
import type { Workspace } from './workspace.js';

/** With fewer entries, listing them costs no more than reading a note. */
const WORTH_REMEMBERING = 200;
/** A folder that changed this recently could change again without its time showing it. */
const SETTLED_MS = 2000;

/**
 * Names under `sessions/` that could pass for a message or control a terminal. The guard makes none.
 * With `remember`, a long listing's result is kept under `state/` until either folder changes.
 */
export function oddSessionNames({ sessions, archive, state }: Workspace, remember = false): string[] {
  try {
    const file = path.join(state, 'odd-names');
    const times = [sessions, archive].map((folder) => statOf(folder)?.ctimeMs ?? 0);
    const known = lstatOf(file)?.isFile() ? readNote<{ times: string; names: string[] }>(file) : undefined;
    if (known?.times === times.join() && Array.isArray(known.names)) return known.names;

    const all = [sessions, archive].flatMap(listFolder).map(({ name }) => name);
    const names = all.filter((name) => named(name) !== name);
    if (remember && all.length > WORTH_REMEMBERING && Date.now() - Math.max(...times) > SETTLED_MS)
      ignoringErrors(() => writeNote(file, { times: times.join(), names }));
    return names;
  } catch {
    // No message can hold a name from a folder that cannot be listed, and other code reports that failure.
    return [];
  }
}
