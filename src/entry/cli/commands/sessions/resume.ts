import { resume } from '../../../../lifecycle/resume.js';
import { activationOutcome } from '../../activation-outcome.js';
import type { CommandSpec } from '../../command.js';
import { terminalApprover } from '../../prompt.js';
import { FORCE_OPTION } from './start.js';

export const resumeCommand: CommandSpec<object> = {
  name: 'resume',
  args: '<id>',
  summary: 'Reopen a finished or paused session; if one is active, ask a person first',
  examples: ['session-guard resume login-bug'],
  options: [FORCE_OPTION],
  takesSessionId: true,
  async run({ guard, args: [id = ''], interactive }) {
    return activationOutcome('Resumed', await resume(guard, id, { approve: terminalApprover(interactive) }));
  },
};
