import type { Client } from '../client.js';
import { pi as adapter } from './adapter.js';
import { history } from './history.js';

export const pi: Client = {
  name: 'pi',
  title: 'pi',
  markers: ['PI_CODING_AGENT'],
  program: {
    commands: ['pi'],
    packages: ['@mariozechner/pi-coding-agent', '@earendil-works/pi-coding-agent'],
    hasCommonName: true,
    oldest: '0.68.0',
    newestMajor: 0,
    whenSilent:
      'Restart pi, without --no-extensions. To launch it in a subfolder, run `session-guard init --user --host pi`.',
  },
  adapter,
  shim: {
    calls: {
      before: ['tool_call'],
      after: ['tool_result'],
      read: ['read'],
      shell: ['bash'],
      write: ['write', 'edit'],
    },
    keys: {
      event: 'hook_event_name',
      tool: 'tool_name',
      input: 'tool_input',
      arguments: 'tool_input',
      path: 'path',
    },
  },
  history,
};
