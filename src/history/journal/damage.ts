import path from 'node:path';
import { plural } from '../../lib/text.js';
import { recordEvents } from '../../sessions/events.js';
import { readSession } from '../../sessions/store.js';
import { HISTORY_FOLDER } from '../../workspace/layout.js';
import { within } from '../../workspace/paths.js';
import type { Store } from '../../workspace/store.js';
import type { Damage } from './types.js';

/** An `onDamage` that warns once for each file and, with `record`, notes it in the session's log too. */
export function damageReporter(store: Store, { record = false } = {}): (damage: Damage) => void {
  const reported = new Set<string>();
  return ({ path: file, offset, bytes }) => {
    if (reported.has(file)) return;
    reported.add(file);
    const name = within(store.workspace.root, file) ?? file;
    store.notify({
      kind: 'warning',
      message: `${name} is damaged: ${plural(bytes, 'byte')} at offset ${offset} cannot be read in full. They stay in the file, and every whole message was read.`,
    });
    const folder = path.dirname(file);
    if (!record || path.basename(folder) !== HISTORY_FOLDER) return;
    const home = path.dirname(folder);
    const session = readSession({ id: path.basename(home), path: home, archived: false });
    recordEvents(store, session, { type: 'history-damaged', path: name, key: `damaged ${name} ${offset}` });
  };
}
