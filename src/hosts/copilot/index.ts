import type { Client } from '../client.js';
import { copilot as adapter } from './adapter.js';
import { history } from './history.js';

export const copilot: Client = {
  name: 'copilot',
  title: 'Copilot CLI',
  markers: ['COPILOT_CLI'],
  adapter,
  history,
};
