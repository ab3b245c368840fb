import path from 'node:path';
import { commands } from '../../hosts/claude/commands.js';
import { hooks as table } from '../../hosts/claude/index.js';
import { subscriptions } from '../../hosts/table.js';
import { Launch } from './launch.js';
import type { AgentSdkHookGroup, AgentSdkHooks, AgentSdkOptions } from './types.js';

/** Adds the guard to the options of one query. The agent starts at its first prompt, and stays until `end`. */
export function agentSdkHooks<Options extends object = AgentSdkOptions>(
  options?: Options & AgentSdkOptions,
): AgentSdkHooks<Options> {
  const given: AgentSdkOptions = options ?? {};
  // The SDK's `env` replaces the process's, and is not added to it.
  const env = { ...(given.env ?? process.env) };
  const launch = new Launch(path.resolve(given.cwd ?? '.'), env, Boolean(given.resume || given.continue));
  const hooks = { ...given.hooks } as Record<string, AgentSdkHookGroup[]>;
  for (const { event, matcher, timeoutSeconds: timeout } of subscriptions(table, commands.matcher([]))) {
    const ours = {
      matcher: matcher || undefined,
      timeout,
      hooks: [(input: object) => launch.handle({ ...input })],
    };
    hooks[event] = [...(hooks[event] ?? []), ours];
  }
  return {
    options: { ...(given as Options), env: { ...env, ...launch.variables }, hooks },
    end: () => launch.end(),
  };
}
