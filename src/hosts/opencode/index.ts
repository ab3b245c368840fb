import type { Client } from '../client.js';
import { opencode as adapter } from './adapter.js';
import { history } from './history.js';

export const opencode: Client = {
  name: 'opencode',
  title: 'OpenCode',
  markers: ['OPENCODE'],
  program: {
    commands: ['opencode', 'opencode2'],
    packages: ['opencode-ai', '@opencode/cli'],
    oldest: '1.18.29',
    newestMajor: 2,
    needs: { from: '2.0.0', text: 'export default' },
    whenSilent:
      'Restart OpenCode, without --pure. If that does not help, its log says why the plugin did not load.',
  },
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
