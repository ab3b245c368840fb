import type { Client } from '../client.js';

export const pi: Client = { name: 'pi', title: 'pi', markers: ['PI_CODING_AGENT'] };
