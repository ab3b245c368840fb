import type { ClientHistory } from '../client.js';
import { named, type Wording } from '../wording.js';
import { idInPath, pi } from './transcript.js';

/** pi puts a skill's text, and each file that is named with `@`, in front of what the person typed. */
const wording: Wording = { elements: named('skill', 'file') };

export const history: ClientHistory = {
  places: [
    { home: '.pi/agent', variable: 'PI_CODING_AGENT_DIR', folder: 'sessions' },
    { home: '.pi/agent/sessions', variable: 'PI_CODING_AGENT_SESSION_DIR' },
  ],
  records: { pi },
  wording,
  live: { idsInPath: (file) => ({ id: idInPath(file) }) },
};
