import type { ClientHistory } from '../client.js';
import { idInPath, pi } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [
    { home: '.pi/agent', variable: 'PI_CODING_AGENT_DIR', folder: 'sessions' },
    { home: '.pi/agent/sessions', variable: 'PI_CODING_AGENT_SESSION_DIR' },
  ],
  records: { pi },
  wording,
  live: { idsInPath: (file) => ({ id: idInPath(file) }) },
};
