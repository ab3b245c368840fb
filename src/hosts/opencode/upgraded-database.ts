import type { DatabaseFormat } from '../transcript-format.js';
import { opencodeDatabase } from './transcript.js';
import { storedTurns, version2Database } from './transcript-v2.js';

/**
 * Version 2 copies version 1's conversations into tables of its own, and either version may go on using the file.
 * A copied message keeps its id but its parts lose theirs, so it is read from the original.
 */
export const upgradedDatabase: DatabaseFormat = {
  source: 'opencode',
  timed: true,
  tables: [...opencodeDatabase.tables, ...version2Database.tables],
  threads(query, since) {
    const threads = new Map(opencodeDatabase.threads(query, since).map((thread) => [thread.id, thread]));
    for (const thread of version2Database.threads(query, since)) {
      threads.set(thread.id, { ...thread, version: `${threads.get(thread.id)?.version} ${thread.version}` });
    }
    return [...threads.values()];
  },
  turns: (query, id, readAt) => [
    ...opencodeDatabase.turns(query, id, readAt),
    ...storedTurns(query, id, 'id NOT IN (SELECT id FROM message)'),
  ],
};
