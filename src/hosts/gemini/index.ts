import type { Client } from '../client.js';
import { gemini as adapter } from './adapter.js';
import { history } from './history.js';

export const gemini: Client = {
  name: 'gemini',
  title: 'Gemini CLI',
  markers: ['GEMINI_CLI'],
  instructionsName: 'GEMINI',
  adapter,
  history,
};
