import type { ClientHistory } from '../client.js';
import { copilot } from './transcript.js';

export const history: ClientHistory = {
  places: [
    {
      home: '.copilot',
      variable: 'COPILOT_HOME',
      folder: 'session-state',
      fileName: 'events.jsonl',
      depth: 1,
    },
  ],
  records: { copilot },
  live: {
    writesLate: true,
    idsInPath: (file) => ({ id: /([^\\/]+)[\\/]events\.jsonl$/.exec(file)?.[1] }),
  },
};
