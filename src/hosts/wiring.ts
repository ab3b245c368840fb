// Derives what `init` writes from a client's table.
import type { HookGroup, PlanOptions, Scope, WiringItem } from './host.js';
import type { EventRow, HookTable } from './table.js';

/** For a client that needs a figure. A hook's own deadline is shorter. */
export const TIMEOUT_SECONDS = 30;

export interface Subscription extends EventRow {
  event: string;
}

/** The tools whose calls must reach the guard before they run, or afterwards. */
function toolNames({ tools }: HookTable, kind: 'before-tool' | 'after-tool'): string[] {
  return Object.keys(tools).filter((name) => kind === 'before-tool' || tools[name]?.changesFiles);
}

/** The table's events with their matchers. `spell` makes the client's matcher for a list of tools. */
export function subscriptions(
  table: HookTable,
  spell = (tools: string[]): string => tools.join('|'),
): Subscription[] {
  return Object.entries(table.events).map(([event, row]) => {
    const isToolEvent = row.kind === 'before-tool' || row.kind === 'after-tool';
    const derived = isToolEvent
      ? spell(toolNames(table, row.kind as 'before-tool' | 'after-tool'))
      : undefined;
    return { ...row, event, matcher: row.matcher ?? derived };
  });
}

/** For a client that takes every matcher for a regular expression, which may match part of a name. */
export function anchored(tools: string[]): string {
  return `^(${tools.join('|')})$`;
}

/** The value of `hooks` in a settings file. `entry` gives the fields of an event's one entry. */
export function hookGroups(
  wanted: Subscription[],
  entry: (subscription: Subscription) => Omit<HookGroup['hooks'][number], 'type'>,
): Record<string, HookGroup[]> {
  const groupOf = (subscription: Subscription): HookGroup => ({
    ...(subscription.matcher && { matcher: subscription.matcher }),
    hooks: [{ type: 'command', ...entry(subscription) }],
  });
  return Object.fromEntries(wanted.map((subscription) => [subscription.event, [groupOf(subscription)]]));
}

/** A plugin that runs inside its client: the constants that it expects, then its built code. */
export function pluginFile(file: string, bundle: string, table: HookTable, options: PlanOptions): WiringItem {
  const constants = {
    HOOK_LINE: options.hookLine,
    WINDOWS_SCRIPT: options.windows?.nodeScript ?? '',
    TOOLS_BEFORE: toolNames(table, 'before-tool'),
    TOOLS_AFTER: toolNames(table, 'after-tool'),
  };
  const text = `// Written by session-guard init. Do not edit it. It passes this client's events to the guard and applies the
// answers. If the guard cannot be reached, the tool runs.
${Object.entries(constants)
  .map(([name, value]) => `const ${name} = ${JSON.stringify(value)};\n`)
  .join('')}`;
  return { kind: 'file', file, text, bundle };
}

/** The protocol's section in a project's file of instructions. The user's own files get none. */
export function projectSection(scope: Scope, file: string): WiringItem[] {
  return scope === 'project' ? [{ kind: 'section', file }] : [];
}
