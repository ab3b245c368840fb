import { claimsJson } from '../../../../claims/results.js';
import { oneLine } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';

export const claimCommand: CommandSpec<{ ttl?: string; reason?: string }> = {
  name: 'claim',
  args: '<glob...>',
  summary: 'Keep other agents from writing these paths for a while',
  examples: ["session-guard claim 'src/auth/**' --ttl 1h --reason 'moving to tokens'"],
  options: [
    { flags: '--ttl <duration>', description: 'how long the claim lasts; 30m by default' },
    { flags: '--reason <text>', description: 'what an agent that is refused is told' },
  ],
  async run({ guard, args, options }) {
    const claims = await (await import('../../../../lifecycle/claim.js')).claim(guard, args, options);
    const lines = claims.map(
      ({ glob, holder, expiresAt }) =>
        `Claimed ${oneLine(glob, 200)} for ${oneLine(holder)} until ${expiresAt}`,
    );
    return { json: claimsJson(claims), text: lines.join('\n') };
  },
};
