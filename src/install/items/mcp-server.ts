import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { McpSettings, Scope, WiredHost } from '../../hosts/host.js';
import { WIRED_HOSTS } from '../../hosts/registry.js';
import { physicalPath } from '../../workspace/paths.js';
import { addNestedSetting, removeNestedSetting, settingOf } from '../edit/settings.js';
import { addTable, removeTable, tableAt } from '../edit/toml-table.js';
import type { Plan } from '../plan.js';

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

/** Our entry in one client's settings, in JSON or TOML. */
interface Registration {
  file: string;
  /** Whose entry has our name there; undefined if none has, or the file cannot be read. */
  owner(): 'ours' | 'theirs' | undefined;
  add(): void;
  remove(): void;
}

/** Returns what the person still has to do. */
export function addMcpServer(plan: Plan, { name: host, wiring: { mcp: settings } }: WiredHost): string[] {
  if (!settings) return [];
  const registration = registrationFor(plan, host, settings);
  const owner = registration.owner();
  if (owner === 'theirs') plan.leave(registration.file, 'theirs', `has another MCP server named ${NAME}`);
  if (owner) return [];
  registration.add();
  if (!registration.owner()) return [];
  plan.receipt.mcp = [...new Set([...(plan.receipt.mcp ?? []), host])].sort();
  return settings.note && plan.target.scope === 'project' ? [settings.note] : [];
}

export function removeMcpServers(plan: Plan): void {
  for (const {
    name: host,
    wiring: { mcp: settings },
  } of WIRED_HOSTS) {
    if (!settings || !plan.receipt.mcp?.includes(host)) continue;
    const registration = registrationFor(plan, host, settings);
    if (registration.owner() === 'ours') registration.remove();
    if (registration.owner())
      plan.leave(registration.file, 'theirs', `has an MCP server named ${NAME} that was edited`);
  }
}

function registrationFor(plan: Plan, host: string, settings: McpSettings): Registration {
  const file = fileOf(plan, host, settings);
  const keys = [settings.key, NAME];
  const [command, ...args] = LAUNCH[plan.target.scope];
  const entry = settings.entry?.([command, ...args]) ?? { command, args };
  const isToml = file.endsWith('.toml');
  const entryIn = (text: string): unknown =>
    isToml ? tableAt(text, keys) : settingOf(text.trim() || '{}', ...keys);
  const present = (): unknown => plan.attempt(file, () => entryIn(plan.readText(physicalPath(file)) ?? ''));
  return {
    file,
    owner() {
      const found = present();
      return found === undefined
        ? undefined
        : isDeepStrictEqual({ ...(found as object) }, entry)
          ? 'ours'
          : 'theirs';
    },
    add: () =>
      isToml
        ? plan.edit(file, (text) => addTable(text, keys, entry))
        : plan.editJson(file, (json, emptyContainers) =>
            addNestedSetting(json, settings.key, NAME, entry, emptyContainers),
          ),
    remove: () =>
      isToml
        ? plan.edit(file, (text) => removeTable(text, keys, entry))
        : plan.editJson(file, (json, emptyContainers) =>
            removeNestedSetting(json, settings.key, NAME, emptyContainers),
          ),
  };
}

function fileOf({ target }: Plan, host: string, { file, movedFile }: McpSettings): string {
  const moved = movedFile && target.locate(host, movedFile);
  return moved && moved !== path.join(target.base, movedFile)
    ? moved
    : target.locate(host, file[target.scope]);
}
