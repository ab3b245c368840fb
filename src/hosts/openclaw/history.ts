import type { ClientHistory } from '../client.js';
import { openclaw, openclawDatabase } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [{ home: '.openclaw', variable: 'OPENCLAW_STATE_DIR', folder: 'agents' }],
  records: { openclaw },
  databases: [openclawDatabase],
  wording,
  isSideRecord: (record) => 'traceSchema' in record,
};
