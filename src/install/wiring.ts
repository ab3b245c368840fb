// Turns the adapters' wirings into plans. Nothing here knows one client from another.
import fs from 'node:fs';
import path from 'node:path';
import type { WiredHost, WiringItem } from '../hosts/host.js';
import { WIRED_HOSTS } from '../hosts/registry.js';
import { prettyJson } from '../lib/json.js';
import { IGNORE_FILE } from '../workspace/layout.js';
import { packageRoot } from '../workspace/package-root.js';
import { addSection, gitignoreSection, PROTOCOL, removeSection } from './edit/section.js';
import { addHooks, hasOurHooks, removeHooks } from './edit/settings.js';
import { carriesHooks, hookLines, isOurLine, warningAtStart } from './hook-line.js';
import { addProtocol } from './items/instructions.js';
import { addFile, conflictingFiles, removeFile } from './items/own-files.js';
import { Plan } from './plan.js';
import { receiptFile } from './receipt.js';
import type { InstallTarget } from './target.js';

/** What to install for a host. Without `replace`, it sets no hook on a command whose name a person's file has. */
export function itemsOf(plan: Plan, host: WiredHost, replace = false): WiringItem[] {
  const options = { ...hookLines(host, plan.target.scope), taken: [] as string[] };
  for (const item of replace ? [] : host.wiring.plan(options).map(withBundle)) {
    if (item.kind === 'file' && conflictingFiles(plan, host.name, item).length > 0)
      options.taken.push(item.file);
  }
  const quiet = host.wiring.plan({ ...options, ...hookLines(host, plan.target.scope, false) });
  return host.wiring.plan(options).map((item, index) => withBundle(withQuietLines(host, item, quiet[index])));
}

/** `item`, with the shorter lines of `quiet` for all events but the start. A plugin has only one line, and keeps it. */
function withQuietLines(host: WiredHost, item: WiringItem, quiet?: WiringItem): WiringItem {
  if (item.kind === 'hooks' && quiet?.kind === 'hooks')
    return { ...item, events: warningAtStart(host, quiet.events, item.events) };
  if (item.kind !== 'file' || quiet?.kind !== 'file' || !item.file.endsWith('.json')) return item;
  const [settings, { hooks }] = [JSON.parse(item.text), JSON.parse(quiet.text)];
  return { ...item, text: prettyJson({ ...settings, hooks: warningAtStart(host, hooks, settings.hooks) }) };
}

function withBundle(item: WiringItem): WiringItem {
  if (item.kind !== 'file' || !item.bundle) return item;
  const code = fs.readFileSync(path.join(packageRoot(), 'dist', 'plugins', item.bundle), 'utf8');
  return { ...item, text: `${item.text}\n${code}` };
}

/** The items through which the host calls the guard now. */
export function wiredItems(plan: Plan, host: WiredHost): WiringItem[] {
  return itemsOf(plan, host).filter((item) => {
    const text = textOf(plan, host, item);
    if (!carriesHooks(item) || !isOurLine(text)) return false;
    // A file that no longer parses counts, so that it is reported as broken rather than as missing.
    return item.kind === 'file' || plan.attempt(item.file, () => hasOurHooks(text)) !== false;
  });
}

/** Whether the host has this package enabled as a plugin. */
export function usesPlugin(host: WiredHost, targets: InstallTarget[]): boolean {
  return targets.some((target) => {
    const plan = new Plan(target);
    return itemsOf(plan, host).some((item) =>
      /"session-guard@[^"]*"\s*:\s*true/.test(textOf(plan, host, item)),
    );
  });
}

/** The item's file as it is now, or empty if it is missing or unreadable. */
export function textOf(plan: Plan, host: WiredHost, item: WiringItem): string {
  const file = plan.target.locate(host.name, item.file);
  return plan.attempt(file, () => plan.readText(file)) ?? '';
}

/** By the clients' convention, a file of this name is one person's and stays out of git. */
export function isPersonal(item: WiringItem): boolean {
  return item.file.endsWith('.local.json');
}

export function addItem(plan: Plan, host: WiredHost, item: WiringItem, replace = false): void {
  const file = plan.target.locate(host.name, item.file);
  if (item.kind === 'file') addFile(plan, host.name, item, replace);
  else if (item.kind === 'section') addProtocol(plan, host, file);
  else plan.editJson(file, (json, emptyContainers) => addHooks(json, item.events, emptyContainers));
  if (isPersonal(item))
    plan.edit(ignoreFileOf(file), (text) => addSection(text, gitignoreSection(path.basename(file))));
}

/** The receipt is written before the files that it lists, so that an interrupted `init` can be undone too. */
export function addReceipt(plan: Plan, hosts: WiredHost[]): void {
  const { receipt, steps, target } = plan;
  receipt.hosts = [...new Set([...receipt.hosts, ...hosts.map((host) => host.name)])].sort();
  const others = steps.splice(0);
  plan.write(receiptFile(target), prettyJson(receipt));
  steps.push(...others);
}

export function removeWirings(plan: Plan): void {
  for (const host of WIRED_HOSTS) {
    for (const item of itemsOf(plan, host, true)) {
      const file = plan.target.locate(host.name, item.file);
      if (item.kind === 'file') removeFile(plan, host.name, item);
      else if (item.kind === 'section')
        strip(plan, file, () => plan.edit(file, (text) => removeSection(text, PROTOCOL)));
      else strip(plan, file, () => plan.editJson(file, removeHooks));
      if (isPersonal(item))
        plan.edit(ignoreFileOf(file), (text) => removeSection(text, gitignoreSection(path.basename(file))));
    }
  }
}

/** Skips a file that holds nothing of ours, so that `uninstall` does not report it if it is broken. */
function strip(plan: Plan, file: string, remove: () => void): void {
  if (plan.attempt(file, () => plan.readText(file))?.includes('session-guard')) remove();
}

function ignoreFileOf(file: string): string {
  return path.join(path.dirname(file), IGNORE_FILE);
}
