import { GuardError } from '../../../../lib/errors.js';
import { printable } from '../../../../lib/text.js';
import type { Explanation } from '../../../../writes/explain.js';
import type { CommandSpec } from '../../command.js';

export const explainCommand: CommandSpec<{ shell?: string; subagent?: boolean }> = {
  name: 'explain',
  args: '[path]',
  summary: "Say what would happen to an agent's write or shell command, and by which rule",
  examples: [
    'session-guard explain sessions/current/notes.md',
    'session-guard explain --shell "rm -rf sessions"',
  ],
  options: [
    { flags: '--shell <command>', description: 'judge a shell command instead of a path' },
    { flags: '--subagent', description: "judge it as a subagent's" },
  ],
  async run({ guard, args: [file], options }) {
    const { explain } = await import('../../../../writes/explain.js');
    const { explainShell } = await import('../../../../protect/explain.js');
    if ((file === undefined) === (options.shell === undefined)) {
      throw new GuardError('usage', 'Give either a path or --shell <command>.');
    }
    const explanation =
      file === undefined
        ? await explainShell(guard, options.shell ?? '', options)
        : explain(guard, file, options);
    return { json: explanation, text: printable(render(explanation)) };
  },
};

function render({ decision, rule, reason, path, to }: Explanation): string {
  return [
    `${decision}${path ? `: ${path}` : ''}`,
    ...(to ? [`  to:   ${to}`] : []),
    `  rule: ${rule}. ${reason}`,
  ].join('\n');
}
