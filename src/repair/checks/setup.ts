// The sinks in the config, the hooks and the clients.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { inspectClients } from '../../install/checks/clients.js';
import { inspectInstall } from '../../install/operations.js';
import { ignoringErrors } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { exists } from '../../workspace/files.js';
import { CONFIG_FILE, GUARD_DIR } from '../../workspace/layout.js';
import { type Finding, fault } from '../findings.js';

export function* sinkFindings(guard: Guard): Generator<Finding> {
  // A config that cannot be read has a finding of its own.
  const names = ignoringErrors(() => guard.config.sinks.map(({ name }) => name)) ?? [];
  for (const name of new Set(names.filter((name, index) => names.indexOf(name) !== index))) {
    const message = `${CONFIG_FILE} has more than one sink named "${oneLine(name)}". Only one that is already enabled runs.`;
    yield fault('duplicate-sink', message, 'Give each a name of its own.');
  }
}

/** Sessions work without hooks, so a workspace that never ran `init` is not at fault for having none. */
export async function* hookFindings(guard: Guard): AsyncGenerator<Finding> {
  const { root, state } = guard.workspace;
  const ranInit = exists(path.join(root, GUARD_DIR, 'hooks')) || exists(path.join(state, 'runtime'));
  for (const { code, message, remedy } of await inspectInstall(guard))
    if (ranInit || code !== 'hooks-missing') yield fault(code, message, remedy);
}

export function clientFindings(guard: Guard): Finding[] {
  return inspectClients(guard).findings.map(({ code, message, remedy }) => fault(code, message, remedy));
}
