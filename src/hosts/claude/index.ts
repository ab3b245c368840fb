import type { Client } from '../client.js';
import { claude as adapter } from './adapter.js';
import { history } from './history.js';

export const claude: Client = {
  name: 'claude',
  title: 'Claude Code',
  markers: ['CLAUDECODE'],
  instructionsName: 'CLAUDE',
  adapter,
  shim: {
    calls: {
      before: ['PreToolUse'],
      after: ['PostToolUse', 'PostToolUseFailure'],
      read: ['Read'],
      shell: ['Bash'],
      write: ['Write', 'Edit'],
    },
    launchVariable: 'CLAUDE_PROJECT_DIR',
  },
  history,
};
