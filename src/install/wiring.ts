// Turns the adapters' wirings into plans. Nothing here knows one client from another.
import fs from 'node:fs';
import path from 'node:path';
import type { WiredHost, WiringItem } from '../hosts/host.js';
import { WIRED_HOSTS } from '../hosts/registry.js';
import { prettyJson } from '../lib/json.js';
import { IGNORE_FILE } from '../workspace/layout.js';
import { packageRoot } from '../workspace/package-root.js';
import { hookLines, warningAtStart } from './hook-line.js';
import { addProtocol } from './instructions.js';
import { addFile, conflictingFiles, removeFile } from './own-files.js';
import type { Plan } from './plan.js';
import { receiptFile } from './receipt.js';
import { addSection, gitignoreSection, PROTOCOL, removeSection } from './section.js';
import { addHooks, removeHooks } from './settings.js';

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

/** A broken file that never had anything of ours is no concern of `uninstall`. */
function strip(plan: Plan, file: string, remove: () => void): void {
  if (plan.attempt(file, () => plan.readText(file))?.includes('session-guard')) remove();
}

function ignoreFileOf(file: string): string {
  return path.join(path.dirname(file), IGNORE_FILE);
}
