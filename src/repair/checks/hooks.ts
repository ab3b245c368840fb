import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { inspectClients } from '../../install/checks/clients.js';
import { inspectInstall } from '../../install/operations.js';
import { exists } from '../../workspace/files.js';
import { GUARD_DIR } from '../../workspace/layout.js';
import { byHand, type Finding } from '../findings.js';

/** Sessions work without hooks, so a workspace that never ran `init` is not at fault for having none. */
export async function hookFindings(guard: Guard): Promise<Finding[]> {
  const { workspace } = guard;
  const ranInit = [path.join(workspace.root, GUARD_DIR, 'hooks'), path.join(workspace.state, 'runtime')].some(
    exists,
  );
  return (await inspectInstall(guard))
    .filter(({ code }) => ranInit || code !== 'hooks-missing')
    .map(({ code, message, remedy }) => ({ code, message, sessions: [], ...byHand(remedy) }));
}

export function clientFindings(guard: Guard): Finding[] {
  return inspectClients(guard).findings.map(({ code, message, remedy }) => ({
    code,
    message,
    sessions: [],
    ...byHand(remedy),
  }));
}
