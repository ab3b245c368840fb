import type { Client } from '../client.js';
import { codex as adapter } from './adapter.js';
import { history } from './history.js';

export const codex: Client = {
  name: 'codex',
  title: 'Codex',
  markers: ['CODEX_THREAD_ID'],
  adapter,
  shim: {
    calls: {
      before: ['PreToolUse'],
      after: ['PostToolUse'],
      read: [],
      shell: ['Bash'],
      write: ['apply_patch'],
    },
  },
  history,
};
