import type { Client } from '../client.js';
import { codex as adapter } from './adapter.js';
import { history } from './history.js';

export const codex: Client = {
  name: 'codex',
  title: 'Codex',
  markers: ['CODEX_THREAD_ID'],
  program: {
    commands: ['codex'],
    packages: ['@openai/codex'],
    oldest: '0.131.0',
    newestMajor: 0,
    whenSilent:
      'Start `codex` in the workspace, trust the folder, and approve the hooks under "Hooks need review".',
  },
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
