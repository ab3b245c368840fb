import type { ClientHistory } from '../client.js';
import { acpxRecord, acpxStream } from './transcript.js';

export const history: ClientHistory = {
  places: [{ home: '.acpx', folder: 'sessions' }],
  records: { acpxStream, acpxRecord },
};
