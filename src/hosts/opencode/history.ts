import type { ClientHistory } from '../client.js';
import { named, type Wording } from '../wording.js';
import { opencode, opencodeDatabase } from './transcript.js';
import { version2Database } from './transcript-v2.js';
import { upgradedDatabase } from './upgraded-database.js';

const wording: Wording = {
  elements: named('system-reminder'),
  refusal: /^(?:Error: )?The user rejected permission to use this [^\n]{0,60}?following feedback: /,
};

export const history: ClientHistory = {
  places: [
    { home: '.local/share', variable: 'XDG_DATA_HOME', folder: 'opencode', entries: /^opencode.*\.db$/ },
  ],
  records: { opencode },
  databases: [upgradedDatabase, version2Database, opencodeDatabase],
  wording,
  // Node 20 cannot open the database, so the plugin sends the conversation in the payload.
  live: { payloadFormat: opencode },
};
