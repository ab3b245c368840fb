import type { Guard } from '../../agents/guard.js';
import { GuardError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { requireAdministrator } from '../../sessions/active.js';
import type { SinkConfig } from '../../workspace/config/sinks.js';
import { CONFIG_FILE } from '../../workspace/layout.js';
import { type Approval, approvalOf, approve, revoke } from './approval.js';

export type SinkStatus = SinkConfig & { state: Approval };

export function listSinks(guard: Guard): SinkStatus[] {
  return guard.config.sinks.map((sink) => ({ ...sink, state: approvalOf(guard, sink) }));
}

/** Lets the sink run, as the config defines it now, for this user and this workspace. */
export function enableSink(guard: Guard, name: string): SinkStatus {
  requireAdministrator(guard, 'enable a sink');
  const sink = findSink(guard, name);
  approve(guard, sink);
  return { ...sink, state: 'enabled' };
}

/** Also works on a sink that was removed from the config, which would otherwise run again if it were put back. */
export function disableSink(guard: Guard, name: string): void {
  requireAdministrator(guard, 'disable a sink');
  if (!revoke(guard, name)) findSink(guard, name);
}

export function findSink({ config }: Guard, name: string): SinkConfig {
  const [sink, twin] = config.sinks.filter((candidate) => candidate.name === name);
  if (twin) throw new GuardError('bad-config', `${CONFIG_FILE} has more than one sink named "${name}".`);
  if (sink) return sink;
  const names = config.sinks.map((known) => known.name).join(', ');
  throw new GuardError('not-found', `${CONFIG_FILE} has no sink named "${oneLine(name)}".`, {
    hints: names ? [`It has: ${names}`] : [],
  });
}
