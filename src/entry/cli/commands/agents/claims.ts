import { claimsJson } from '../../../../claims/results.js';
import { oneLine } from '../../../../lib/text.js';
import { formatDuration } from '../../../../lib/time.js';
import type { CommandSpec } from '../../command.js';
import { table } from '../../output.js';

export const claimsCommand: CommandSpec<object> = {
  name: 'claims',
  summary: 'List the claims in force',
  examples: ['session-guard claims'],
  async run({ guard }) {
    const claims = (await import('../../../../claims/operations.js')).listClaims(guard);
    const rows = claims.map(({ glob, holder, expiresAt, reason = '' }) => [
      oneLine(glob),
      oneLine(holder),
      `${formatDuration(Date.parse(expiresAt) - guard.now().getTime())} left`,
      oneLine(reason),
    ]);
    return { json: claimsJson(claims), text: table(rows) || 'Nothing is claimed.' };
  },
};
