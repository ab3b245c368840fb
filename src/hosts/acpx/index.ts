import type { Client } from '../client.js';
import { history } from './history.js';

export const acpx: Client = { name: 'acpx', title: 'acpx', history };
