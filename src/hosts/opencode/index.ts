import type { Client } from '../client.js';
import { opencode as adapter } from './adapter.js';
import { history } from './history.js';

export const opencode: Client = {
  name: 'opencode',
  title: 'OpenCode',
  markers: ['OPENCODE'],
  adapter,
  history,
};
