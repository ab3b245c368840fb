import type { Guard } from '../../../../agents/guard.js';
import { shortName } from '../../../../agents/identity.js';
import { maskSecrets } from '../../../../lib/secrets.js';
import { oneLine } from '../../../../lib/text.js';
import { unfiledConversations } from '../../../../lifecycle/adoption.js';
import { start } from '../../../../lifecycle/start.js';
import { peekActive } from '../../../../sessions/active.js';
import { checkTopic } from '../../../../workspace/session-id.js';
import { activationOutcome } from '../../activation-outcome.js';
import type { CommandSpec, OptionSpec } from '../../command.js';
import { confirm, terminalApprover } from '../../prompt.js';

/** Accepted but without effect: a person at a terminal is always asked, and anyone else is refused. */
export const FORCE_OPTION: OptionSpec = {
  flags: '--force',
  description: 'has no effect: a person at a terminal is always asked, and anyone else is refused',
};

export const startCommand: CommandSpec<object> = {
  name: 'start',
  args: '<topic...>',
  summary: 'Start a session; if one is active, ask a person first',
  examples: ['session-start fix the login bug', 'session-guard start --json "release 2.0"'],
  options: [FORCE_OPTION],
  async run({ guard, args, interactive }) {
    const topic = args.join(' ');
    checkTopic(topic);
    const adopt = interactive && guard.actor.kind === 'person' ? await offerUnfiled(guard) : undefined;
    return activationOutcome(
      'Started',
      await start(guard, topic, { approve: terminalApprover(interactive), adopt }),
    );
  },
};

async function offerUnfiled(guard: Guard): Promise<string[]> {
  const chosen: string[] = [];
  for (const { agent, title } of peekActive(guard).active ? [] : unfiledConversations(guard)) {
    const about = title && ` ("${oneLine(maskSecrets(title), 60)}")`;
    if (await confirm(`${oneLine(shortName(agent))} has unfiled work${about}. File it in the new session?`))
      chosen.push(agent);
  }
  return chosen;
}
