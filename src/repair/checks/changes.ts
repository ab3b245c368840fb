import type { Guard } from '../../agents/guard.js';
import { foreignRepositories } from '../../changes/capture/listed-files.js';
import { isTooSlow } from '../../changes/capture/scan.js';
import { findGit } from '../../changes/store/git.js';
import { locateRecord } from '../../changes/store/location.js';
import { damageInLog } from '../../changes/store/log.js';
import { readScanState } from '../../changes/store/scan-state.js';
import { checkStore, isWritable } from '../../changes/store/setup.js';
import { asGuardError } from '../../lib/errors.js';
import { named, plural } from '../../lib/text.js';
import { byHand, type Finding } from '../findings.js';

/** Whatever keeps changes from being recorded, unless the config asks for that. */
export function changeFindings(guard: Guard): Finding[] {
  const findings: Finding[] = [];
  const add = (code: string, message: string, remedy: string, severity: Finding['severity']): Finding[] => {
    findings.push({ code, message, sessions: [], ...byHand(remedy, severity) });
    return findings;
  };
  if (isTurnedOff(guard)) return findings;
  if (!findGit(guard.env)) {
    return add(
      'changes-off',
      'There is no git program on the PATH, so changes are not recorded.',
      'Install git, or set "changes": false in the config.',
      'untidy',
    );
  }
  const record = locateRecord(guard.workspace, guard.env);
  try {
    if (checkStore(record) === undefined) return findings;
    // An agent's sandbox may be unable to write where its hooks can.
    if (!isWritable(record) && guard.actor.kind !== 'agent')
      add(
        'changes-unusable',
        `${named(record.store)} cannot be written, so changes are not recorded.`,
        'Check its owner and permissions.',
        'fault',
      );
  } catch (error) {
    const { message, hints } = asGuardError(error);
    return add(
      'changes-unusable',
      `Changes are not recorded: ${message}`,
      hints.join(' ') || 'Check that folder.',
      'fault',
    );
  }
  for (const { file, lines } of damageInLog(record))
    add(
      'changes-damaged',
      `${named(file)} has ${plural(lines, 'line')} that cannot be read, so changes may be missing.`,
      'Each line must be one JSON object, in UTF-8. Mend those lines, or delete them.',
      'untidy',
    );
  const state = readScanState(record);
  if (isTooSlow(state))
    add(
      'changes-partial',
      'The checkout is too large to scan, so only files that a call names are recorded.',
      'Ignore its bulk in .gitignore.',
      'untidy',
    );
  const nested = foreignRepositories(record, state.nested ?? []);
  if (nested.length > 0) {
    const message = `Changes inside a submodule or nested repository are not recorded: ${nested.map(named).join(', ')}.`;
    add('changes-partial', message, 'For a record of its own, run `session-guard init` inside it.', 'untidy');
  }
  return findings;
}

/** `configFindings` reports a bad config. */
function isTurnedOff(guard: Guard): boolean {
  try {
    return guard.config.changes === false;
  } catch {
    return true;
  }
}
