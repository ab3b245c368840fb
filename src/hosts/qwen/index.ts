import type { Client } from '../client.js';

export const qwen: Client = { name: 'qwen', title: 'Qwen Code', markers: ['QWEN_CODE'] };
