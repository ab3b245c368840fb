import type { Client } from '../client.js';
import { history } from './history.js';

export const openclaw: Client = { name: 'openclaw', title: 'OpenClaw', history };
