import type { ClientHistory } from '../client.js';
import { crow } from './transcript.js';

export const history: ClientHistory = {
  places: [
    { home: '.crow', folder: 'sessions' },
    { home: '.crow', entries: /^crow\.db$/, unsupported: "is crow-cli's database, which is not supported" },
  ],
  records: { crow },
};
