import type { HostWiring } from '../host.js';
import { pluginText } from './plugin.js';

export const wiring: HostWiring = {
  signs: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  userSigns: ['.config/opencode'],
  lookup: {
    startEvent: 'experimental.chat.system.transform',
    home: { folder: '.config', variable: 'XDG_CONFIG_HOME' },
  },
  plan({ scope, hookLine, windows }) {
    const folder = scope === 'user' ? '.config/opencode' : '.opencode';
    const plugin = {
      kind: 'file',
      file: `${folder}/plugins/session-guard.js`,
      text: pluginText(hookLine, windows?.nodeScript),
    } as const;
    return scope === 'user' ? [plugin] : [plugin, { kind: 'section', file: 'AGENTS.md' }];
  },
  mcp: {
    file: { project: '.opencode/opencode.json', user: '.config/opencode/opencode.json' },
    key: 'mcp',
    entry: (command) => ({ type: 'local', command }),
  },
  notes: (scope) => [
    'OpenCode: restart it to load the plugin. It needs no trust step, but `--pure` runs without it.',
    ...(scope === 'user'
      ? []
      : [
          'OpenCode: with an AGENTS.md here it does not read CLAUDE.md. If you rely on that, refer to it there.',
        ]),
  ],
};
