import type { Client } from '../client.js';
import { copilot as adapter } from './adapter.js';
import { history } from './history.js';

export const copilot: Client = {
  name: 'copilot',
  title: 'Copilot CLI',
  markers: ['COPILOT_CLI'],
  program: {
    commands: ['copilot'],
    packages: ['@github/copilot'],
    hasCommonName: true,
    oldest: '1.0.24',
    newestMajor: 1,
    whenSilent:
      'Trust the folder in Copilot CLI, or run `session-guard init --user --host copilot`, which needs no trust.',
  },
  adapter,
  history,
};
