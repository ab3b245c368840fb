import type { Guard } from '../../agents/guard.js';
import { readIntent } from '../../sessions/commit/intent.js';
import { byFix, errorFinding, type Finding } from '../findings.js';

export function intentFindings({ workspace }: Guard): Finding[] {
  try {
    const intent = readIntent(workspace);
    if (!intent) return [];
    const message = `The ${intent.operation} that began at ${intent.at} was interrupted, or is still under way.`;
    return [
      {
        code: 'interrupted',
        message,
        sessions: [],
        ...byFix('finishes it, as does any command that changes state.'),
      },
    ];
  } catch (error) {
    return [errorFinding('damaged-intent', error, 'Make the file readable.')];
  }
}
