import { start } from '../../../../lifecycle/start.js';
import { activationOutcome } from '../../activation-outcome.js';
import type { CommandSpec, OptionSpec } from '../../command.js';
import { terminalApprover } from '../../prompt.js';

/** Accepted but without effect: a person at a terminal is always asked, and anyone else is refused. */
export const FORCE_OPTION: OptionSpec = {
  flags: '--force',
  description: 'end the active session first; this still asks, and needs a person at a terminal',
};

export const startCommand: CommandSpec<object> = {
  name: 'start',
  args: '<topic...>',
  summary: 'Start a session; if one is active, ask a person first',
  examples: ['session-start fix the login bug', 'session-guard start --json "release 2.0"'],
  options: [FORCE_OPTION],
  async run({ guard, args, interactive }) {
    return activationOutcome(
      'Started',
      await start(guard, args.join(' '), { approve: terminalApprover(interactive) }),
    );
  },
};
