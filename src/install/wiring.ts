// Turns the clients' wiring tables into plans. Nothing here knows one client from another.
import fs from 'node:fs';
import path from 'node:path';
import type { HookLine, Scope, SlashCommand, WiredHost } from '../hosts/host.js';
import { changingTools, type Subscription, subscriptions } from '../hosts/table.js';
import { prettyJson } from '../lib/json.js';
import { IGNORE_FILE } from '../workspace/layout.js';
import { packageRoot } from '../workspace/package-root.js';
import { addSection, PROTOCOL, removeSection, type Section } from './edit/section.js';
import { type HookGroups, hasOurHooks, Settings, setHooks } from './edit/settings.js';
import { hookLine, isOurLine } from './hook-line.js';
import { addProtocol } from './items/instructions.js';
import { addFile, conflictingFiles, type OwnFile, removeFile } from './items/own-files.js';
import type { Plan } from './plan.js';
import { hookFiles, type InstallTarget } from './target.js';

/** One file's part in a client's wiring. `file` is absolute. */
type Item =
  | { kind: 'hooks'; file: string; groups: HookGroups }
  | ({ kind: 'file' } & OwnFile)
  | { kind: 'section'; file: string };

/** What to install for a client. Without `replace`, it sets no hook on a command whose name a person's file has. */
export function itemsOf(plan: Plan, host: WiredHost, replace = false): Item[] {
  const { scope } = plan.target;
  const { entry, document, instructions, commands } = host.wiring;
  const ownCommands = commandsOf(plan.target, host);
  const free = ownCommands.filter((command) => replace || conflictingFiles(plan, command).length === 0);
  const wanted = subscriptions(host.hooks, commands?.matcher(free.map(({ name }) => name)));
  const lineFor = (event?: string): HookLine => hookLine(host, scope, event);
  const hookItem = (file: string): Item => {
    if (entry) return { kind: 'hooks', file, groups: hookGroups(host, scope, wanted) };
    const text = document ? prettyJson(document(wanted, lineFor)) : pluginText(host, lineFor());
    return { kind: 'file', file, text, rivals: [] };
  };
  const section = instructions[scope] && plan.target.locate(host, instructions[scope]);
  return [
    ...ownCommands.map((command): Item => ({ kind: 'file', ...command })),
    ...hookFiles(plan.target, host).map(hookItem),
    ...(section ? [{ kind: 'section', file: section } as const] : []),
  ];
}

export function commandsOf(target: InstallTarget, host: WiredHost): SlashCommand[] {
  const locate = (file: string): string => target.locate(host, file);
  const commands = host.wiring.commands?.all() ?? [];
  return commands.map((command) => ({
    ...command,
    file: locate(command.file),
    rivals: command.rivals.map(locate),
  }));
}

export function hookGroups(host: WiredHost, place: Scope | 'plugin', wanted: Subscription[]): HookGroups {
  const groups = wanted.map((row) => {
    const entry = { type: 'command', ...host.wiring.entry?.(hookLine(host, place, row.event), row) };
    return [row.event, { matcher: row.matcher || undefined, hooks: [entry] }];
  });
  return Object.fromEntries(groups);
}

/** A plugin that runs inside its client: the constants that `hook-runner.ts` expects, then its built code. */
export function pluginText({ name, hooks }: WiredHost, { command, nodeScript }: HookLine): string {
  return `// Written by session-guard init. Do not edit it. It passes this client's events to the guard and applies the
// answers. If the guard cannot be reached, the tool runs.
const HOOK_LINE = ${JSON.stringify(command)};
const WINDOWS_SCRIPT = ${JSON.stringify(nodeScript)};
const TOOLS_BEFORE = ${JSON.stringify(Object.keys(hooks.tools))};
const TOOLS_AFTER = ${JSON.stringify(changingTools(hooks))};

${fs.readFileSync(path.join(packageRoot(), 'dist', 'plugins', `${name}.js`), 'utf8')}`;
}

/** The files through which the client calls the guard now. */
export function wiredFiles(plan: Plan, host: WiredHost): string[] {
  return hookFiles(plan.target, host).filter((file) => {
    const text = plan.textOf(file);
    // A file that no longer parses counts, so that it is reported as broken rather than as missing.
    return (
      isOurLine(text) &&
      (!host.wiring.entry || plan.attempt(file, () => hasOurHooks(new Settings(text))) !== false)
    );
  });
}

export function isWired(plan: Plan, host: WiredHost): boolean {
  return wiredFiles(plan, host).length > 0;
}

/** Whether the client has this package enabled as a plugin. */
export function usesPlugin(plan: Plan, host: WiredHost): boolean {
  return hookFiles(plan.target, host).some((file) =>
    /"session-guard@[^"]*"\s*:\s*true/.test(plan.textOf(file)),
  );
}

/** By the clients' convention, a file of this name is one person's and stays out of git. */
export function isPersonal(file: string): boolean {
  return file.endsWith('.local.json');
}

export function addItem(plan: Plan, host: WiredHost, item: Item, replace = false): void {
  if (item.kind === 'file') addFile(plan, item, replace);
  else if (item.kind === 'section') addProtocol(plan, host, item.file);
  else plan.editJson(item.file, (settings) => setHooks(settings, item.groups));
  if (isPersonal(item.file)) editIgnoreFile(plan, item.file, addSection);
}

export function removeItem(plan: Plan, item: Item): void {
  if (item.kind === 'file') removeFile(plan, item);
  // A file that holds nothing of ours is skipped, so that `uninstall` does not report it if it is broken.
  else if (plan.textOf(item.file).includes('session-guard')) {
    if (item.kind === 'section') plan.edit(item.file, (text) => removeSection(text, PROTOCOL));
    else plan.editJson(item.file, (settings) => setHooks(settings, {}));
  }
  if (isPersonal(item.file)) editIgnoreFile(plan, item.file, removeSection);
}

function editIgnoreFile(plan: Plan, file: string, edit: (text: string, section: Section) => string): void {
  const section = {
    begin: '# session-guard:begin',
    end: '# session-guard:end',
    body: `/${path.basename(file)}`,
  };
  plan.edit(path.join(path.dirname(file), IGNORE_FILE), (text) => edit(text, section));
}
