import { isDeepStrictEqual } from 'node:util';
import type { WiredHost } from '../../hosts/host.js';
import { addSetting, removeSetting, settingOf } from '../edit/settings.js';
import { Plan } from '../plan.js';
import type { InstallTarget } from '../target.js';

/** The settings file that already gives the host a status line. A project's would hide the user's. */
export function existingStatusLine(host: WiredHost, targets: InstallTarget[]): string | undefined {
  for (const target of targets) {
    const reader = new Plan(target);
    const { settingsFiles = [], key = '' } = host.wiring.statusLine?.(target.scope) ?? {};
    for (const name of settingsFiles) {
      const file = target.locate(host.name, name);
      if (reader.attempt(file, () => settingOf(reader.readText(file)?.trim() || '{}', key))) return file;
    }
  }
  return undefined;
}

export function addStatusLine(plan: Plan, host: WiredHost, home: InstallTarget): void {
  const setting = host.wiring.statusLine?.(plan.target.scope);
  if (!setting) return;
  const existing = existingStatusLine(host, [plan.target, home]);
  if (existing) {
    if (!plan.receipt.statusLine) plan.leave(existing, 'theirs', 'has a status line already');
    return;
  }
  const { file, key, value } = setting;
  plan.editJson(plan.target.locate(host.name, file), (json, emptyContainers) => {
    if (settingOf(json, key) !== undefined) return json;
    plan.receipt.statusLine = true;
    return addSetting(json, key, value, emptyContainers);
  });
}

export function removeStatusLine(plan: Plan, host: WiredHost): void {
  const setting = host.wiring.statusLine?.(plan.target.scope);
  if (!setting || !plan.receipt.statusLine) return;
  const { file, key, value } = setting;
  plan.editJson(plan.target.locate(host.name, file), (json, emptyContainers) =>
    isDeepStrictEqual(settingOf(json, key), value) ? removeSetting(json, key, emptyContainers) : json,
  );
}
