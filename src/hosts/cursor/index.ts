import type { Client } from '../client.js';
import { cursor as adapter } from './adapter.js';

export const cursor: Client = {
  name: 'cursor',
  title: 'Cursor',
  markers: ['CURSOR_AGENT'],
  adapter,
  shim: {
    needsJsonVariable: 'CURSOR_VERSION',
  },
};
