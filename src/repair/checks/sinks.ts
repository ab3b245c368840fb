import type { Guard } from '../../agents/guard.js';
import { oneLine } from '../../lib/text.js';
import { CONFIG_FILE } from '../../workspace/layout.js';
import { byHand, type Finding } from '../findings.js';

export function sinkFindings(guard: Guard): Finding[] {
  const names = sinkNames(guard);
  return [...new Set(names.filter((name, index) => names.indexOf(name) !== index))].map((name) => ({
    code: 'duplicate-sink',
    message: `${CONFIG_FILE} has more than one sink named "${oneLine(name)}". Only one that is already enabled runs.`,
    sessions: [],
    ...byHand('Give each a name of its own.'),
  }));
}

function sinkNames(guard: Guard): string[] {
  try {
    return guard.config.sinks.map(({ name }) => name);
  } catch {
    // The check of the config reports why it cannot be read.
    return [];
  }
}
