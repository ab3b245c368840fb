import type { Client } from '../client.js';
import { history } from './history.js';

export const hermes: Client = { name: 'hermes', title: 'hermes', history };
