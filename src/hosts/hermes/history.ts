import type { ClientHistory } from '../client.js';
import { hermes, hermesDatabase } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [
    { home: '.hermes', variable: 'HERMES_HOME', entries: /^state\.db$/ },
    { home: '.hermes', variable: 'HERMES_HOME', folder: 'profiles', fileName: 'state.db', depth: 1 },
  ],
  records: { hermes },
  databases: [hermesDatabase],
  wording,
};
