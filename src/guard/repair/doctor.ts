import path from 'node:path';
import { GUARD_DIR } from '../../core/layout.js';
import { exists } from '../../store/files.js';
import { hasPendingIntent } from '../../store/intent.js';
import { readRoster } from '../../store/sessions.js';
import type { Guard } from '../guard.js';
import { inspectInstall } from '../install.js';
import {
  byHand,
  errorFinding,
  type Finding,
  gitFindings,
  intentFindings,
  sessionFindings,
} from './findings.js';

const FOR_AGENTS = 'Tell the person: they can repair this from their own terminal.';

/** Every problem in the workspace, with its cause and remedy. It changes nothing. */
export async function doctor(guard: Guard): Promise<Finding[]> {
  const { workspace } = guard;
  const roster = readRoster(workspace);
  const findings = [
    ...configFindings(guard),
    ...intentFindings(workspace),
    ...sessionFindings(workspace, roster, !hasPendingIntent(workspace)),
    ...(await hookFindings(guard)),
    ...(await gitFindings(workspace, roster)),
  ].sort((a, b) => Number(a.severity === 'untidy') - Number(b.severity === 'untidy'));
  // Agents copy the commands that they are shown.
  return guard.actor.kind === 'agent'
    ? findings.map((finding) => ({ ...finding, remedy: FOR_AGENTS }))
    : findings;
}

function configFindings(guard: Guard): Finding[] {
  try {
    void guard.config;
    return [];
  } catch (error) {
    return [errorFinding('bad-config', error, 'Correct the file, or delete it to use the defaults.')];
  }
}

/** Sessions work without hooks, so a workspace that never ran `init` is not at fault for having none. */
async function hookFindings(guard: Guard): Promise<Finding[]> {
  const { workspace } = guard;
  const ranInit = [path.join(workspace.root, GUARD_DIR, 'hooks'), path.join(workspace.state, 'runtime')].some(
    exists,
  );
  try {
    return (await inspectInstall(guard))
      .filter(({ code }) => ranInit || code !== 'hooks-missing')
      .map(({ code, message, remedy }) => ({ code, message, sessions: [], ...byHand(remedy) }));
  } catch (error) {
    return [errorFinding('hooks-unchecked', error, 'Mend that, then run doctor again.')];
  }
}
