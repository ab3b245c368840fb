import type { Guard } from '../../agents/guard.js';
import { foreignRepositories } from '../../changes/capture/listed-files.js';
import { isTooSlow } from '../../changes/capture/scan.js';
import { findGit } from '../../changes/store/git.js';
import { locateRecord } from '../../changes/store/location.js';
import { damageInLog } from '../../changes/store/log.js';
import { readScanState } from '../../changes/store/scan-state.js';
import { checkStore, isWritable } from '../../changes/store/setup.js';
import { ignoringErrors } from '../../lib/errors.js';
import { named, plural } from '../../lib/text.js';
import { errorFinding, type Finding, fault, untidy } from '../findings.js';

/** Whatever keeps changes from being recorded, unless the config asks for that. */
export function* changeFindings(guard: Guard): Generator<Finding> {
  // A config that cannot be read has a finding of its own.
  if (ignoringErrors(() => guard.config.changes === false) ?? true) return;
  if (!findGit(guard.env)) {
    const message = 'There is no git program on the PATH, so changes are not recorded.';
    yield untidy('changes-off', message, 'Install git, or set "changes": false in the config.');
    return;
  }
  const record = locateRecord(guard.workspace, guard.env);
  try {
    if (checkStore(record) === undefined) return;
  } catch (error) {
    const finding = errorFinding('changes-unusable', error, 'Check that folder.');
    yield { ...finding, message: `Changes are not recorded: ${finding.message}` };
    return;
  }
  // An agent's sandbox may be unable to write where its hooks can.
  if (!isWritable(record) && guard.actor.kind !== 'agent') {
    const message = `${named(record.store)} cannot be written, so changes are not recorded.`;
    yield fault('changes-unusable', message, 'Check its owner and permissions.');
  }
  for (const { file, lines } of damageInLog(record)) {
    const message = `${named(file)} has ${plural(lines, 'line')} that cannot be read, so changes may be missing.`;
    const remedy = 'Each line must be one JSON object, in UTF-8. Mend those lines, or delete them.';
    yield untidy('changes-damaged', message, remedy);
  }
  const state = readScanState(record);
  if (isTooSlow(state)) {
    const message = 'The checkout is too large to scan, so only files that a call names are recorded.';
    yield untidy('changes-partial', message, 'Ignore its bulk in .gitignore.');
  }
  const nested = foreignRepositories(record, state.nested ?? []);
  if (nested.length > 0) {
    const message = `Changes inside a submodule or nested repository are not recorded: ${nested.map(named).join(', ')}.`;
    yield untidy('changes-partial', message, 'For a record of its own, run `session-guard init` inside it.');
  }
}
