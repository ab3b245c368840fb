import type { Client } from '../client.js';
import { history } from './history.js';

export const crow: Client = { name: 'crow', title: 'crow', history };
