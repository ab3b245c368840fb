import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { McpSettings, Scope, WiredHost } from '../../hosts/host.js';
import type { JsonObject } from '../../lib/json.js';
import { physicalPath } from '../../workspace/paths.js';
import { settingOf } from '../edit/settings.js';
import { addTable, removeTable, tableAt } from '../edit/toml-table.js';
import type { Plan } from '../plan.js';
import type { InstallTarget } from '../target.js';

const NAME = 'session-guard';

/**
 * A project's entry is committed, so it names no path of this machine, and no variable, which some clients would
 * paste in unquoted. A user's entry never runs a file of the project.
 */
const LAUNCH: Record<Scope, [string, ...string[]]> = {
  project: [
    'sh',
    '-c',
    'PATH="$(printenv PATH):$(pwd)/node_modules/.bin:$(git rev-parse --show-toplevel 2>/dev/null)/node_modules/.bin" exec session-guard mcp',
  ],
  user: ['session-guard', 'mcp'],
};

/** Where our entry goes in one client's settings, and what it is. */
interface Registration {
  file: string;
  isToml: boolean;
  keys: string[];
  entry: JsonObject;
}

/** Returns what the person still has to do. */
export function addMcpServer(plan: Plan, host: WiredHost): string[] {
  const { mcp } = host.wiring;
  if (!mcp) return [];
  const registration = registrationOf(plan.target, host, mcp);
  const { file, isToml, keys, entry } = registration;
  const owner = ownerOf(plan, registration);
  if (owner === 'theirs') plan.leave(file, 'theirs', `has another MCP server named ${NAME}`);
  if (owner) return [];
  if (isToml) plan.edit(file, (text) => addTable(text, keys, entry));
  else plan.editJson(file, (settings) => settings.add(keys, entry));
  if (!ownerOf(plan, registration)) return [];
  plan.receipt.mcp = [...new Set([...(plan.receipt.mcp ?? []), host.name])].sort();
  return mcp.note && plan.target.scope === 'project' ? [mcp.note] : [];
}

export function removeMcpServer(plan: Plan, host: WiredHost): void {
  if (!host.wiring.mcp || !plan.receipt.mcp?.includes(host.name)) return;
  const registration = registrationOf(plan.target, host, host.wiring.mcp);
  const { file, isToml, keys, entry } = registration;
  if (ownerOf(plan, registration) === 'ours') {
    if (isToml) plan.edit(file, (text) => removeTable(text, keys, entry));
    else plan.editJson(file, (settings) => settings.removeIfEqual(keys, entry));
  }
  if (ownerOf(plan, registration))
    plan.leave(file, 'theirs', `has an MCP server named ${NAME} that was edited`);
}

function registrationOf(target: InstallTarget, host: WiredHost, mcp: McpSettings): Registration {
  const { movedFile = '' } = mcp;
  const hasMoved = movedFile && target.locate(host, movedFile) !== path.join(target.base, movedFile);
  const file = target.locate(host, hasMoved ? movedFile : mcp.file[target.scope]);
  const [command, ...args] = LAUNCH[target.scope];
  const entry = mcp.entry?.([command, ...args]) ?? { command, args };
  return { file, isToml: file.endsWith('.toml'), keys: [mcp.key, NAME], entry };
}

/** Whose entry has our name. Undefined if none has, or the file cannot be read. */
function ownerOf(plan: Plan, { file, isToml, keys, entry }: Registration): 'ours' | 'theirs' | undefined {
  const found = plan.attempt(file, () =>
    (isToml ? tableAt : settingOf)(plan.readText(physicalPath(file)) ?? '', keys),
  );
  if (found === undefined) return undefined;
  return isDeepStrictEqual({ ...(found as object) }, entry) ? 'ours' : 'theirs';
}
