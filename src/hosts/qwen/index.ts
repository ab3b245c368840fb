import type { Client } from '../client.js';
import { qwen as adapter } from './adapter.js';
import { history } from './history.js';

export const qwen: Client = {
  name: 'qwen',
  title: 'Qwen Code',
  markers: ['QWEN_CODE'],
  instructionsName: 'QWEN',
  program: {
    commands: ['qwen'],
    packages: ['@qwen-code/qwen-code'],
    oldest: '0.24.4',
    newestMajor: 0,
    whenSilent:
      'Launch it in the top folder of the workspace, trust that folder, and leave out --bare, --safe-mode and "disableAllHooks".',
  },
  adapter,
  shim: {
    calls: {
      before: ['PreToolUse'],
      after: ['PostToolUse', 'PostToolUseFailure'],
      read: ['read_file'],
      shell: ['run_shell_command'],
      write: ['write_file', 'edit'],
    },
    folderArgument: 'directory',
    emptyPromptEvent: 'UserPromptSubmit',
  },
  history,
};
