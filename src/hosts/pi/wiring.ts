import { hookRunnerText } from '../hook-runner.js';
import type { HostWiring } from '../host.js';
import { extensionText } from './extension.js';

const EXTENSION = {
  project: '.pi/extensions/session-guard.js',
  user: '.pi/agent/extensions/session-guard.js',
};

export const wiring: HostWiring = {
  signs: ['.pi'],
  userSigns: ['.pi/agent'],
  lookup: {
    startEvent: 'session_start',
    launchFolderOnly: [EXTENSION.project],
    home: { folder: '.pi/agent', variable: 'PI_CODING_AGENT_DIR' },
  },
  plan({ scope, hookLine, windows }) {
    const extension = {
      kind: 'file',
      file: EXTENSION[scope],
      text: extensionText(hookRunnerText(hookLine, windows?.nodeScript)),
    } as const;
    return scope === 'user' ? [extension] : [extension, { kind: 'section', file: 'AGENTS.md' }];
  },
  notes: (scope) => [
    'pi: restart it, or type /reload. It needs no trust step, but `--no-extensions` runs without the guard.',
    ...(scope === 'user'
      ? []
      : [
          'pi: launched in a subfolder, it loads no extension of the project; `session-guard init --user --host pi` covers that.',
          'pi: with an AGENTS.md here it does not read CLAUDE.md. If you rely on that, refer to it there.',
        ]),
  ],
};
