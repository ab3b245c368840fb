import type { Client } from '../client.js';
import { opencode as adapter } from './adapter.js';
import { history } from './history.js';

export const opencode: Client = {
  name: 'opencode',
  title: 'OpenCode',
  markers: ['OPENCODE'],
  adapter,
  shim: {
    calls: {
      before: ['tool.execute.before'],
      after: ['tool.execute.after'],
      read: ['read'],
      shell: ['bash', 'shell'],
      write: ['write', 'edit', 'apply_patch', 'patch'],
    },
    keys: { event: 'hook', tool: 'tool', input: 'input', arguments: 'args', path: 'filePath' },
    folderArgument: 'workdir',
  },
  history,
};
