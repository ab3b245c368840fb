import type { Client } from '../client.js';
import { claude as adapter } from './adapter.js';
import { history } from './history.js';

export const claude: Client = {
  name: 'claude',
  title: 'Claude Code',
  markers: ['CLAUDECODE'],
  instructionsName: 'CLAUDE',
  program: {
    commands: ['claude'],
    packages: ['@anthropic-ai/claude-code'],
    oldest: '2.1.101',
    newestMajor: 2,
    whenSilent:
      'Restart Claude Code in the workspace and trust the folder, without --bare or a setting that turns hooks off.',
  },
  adapter,
  shim: {
    calls: {
      before: ['PreToolUse'],
      after: ['PostToolUse', 'PostToolUseFailure'],
      read: ['Read'],
      // Not `PowerShell`: the shim reads a command as sh, and would find `Remove-Item` harmless.
      shell: ['Bash'],
      write: ['Write', 'Edit'],
    },
    launchVariable: 'CLAUDE_PROJECT_DIR',
  },
  history,
};
