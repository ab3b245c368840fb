import type { Guard } from '../../agents/guard.js';
import { ignoringErrors } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { CONFIG_FILE } from '../../workspace/layout.js';
import { byHand, errorFinding, type Finding } from '../findings.js';

export function configFindings(guard: Guard): Finding[] {
  try {
    void guard.config;
    return [];
  } catch (error) {
    return [errorFinding('bad-config', error, 'Correct the file, or delete it to use the defaults.')];
  }
}

export function sinkFindings(guard: Guard): Finding[] {
  // `configFindings` reports a config that cannot be read.
  const names = ignoringErrors(() => guard.config.sinks.map(({ name }) => name)) ?? [];
  return [...new Set(names.filter((name, index) => names.indexOf(name) !== index))].map((name) => ({
    code: 'duplicate-sink',
    message: `${CONFIG_FILE} has more than one sink named "${oneLine(name)}". Only one that is already enabled runs.`,
    sessions: [],
    ...byHand('Give each a name of its own.'),
  }));
}
