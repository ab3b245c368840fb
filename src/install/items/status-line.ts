import type { WiredHost } from '../../hosts/host.js';
import { settingOf } from '../edit/settings.js';
import { Plan } from '../plan.js';
import { hookFiles, type InstallTarget } from '../target.js';

/** The settings file that already gives the client a status line. A project's would hide the user's. */
export function existingStatusLine(host: WiredHost, targets: InstallTarget[]): string | undefined {
  const key = host.wiring.statusLine?.key ?? '';
  const hasOne = (plan: Plan, file: string): unknown =>
    plan.attempt(file, () => settingOf(plan.textOf(file), [key]));
  return targets.flatMap((target) =>
    hookFiles(target, host).filter((file) => hasOne(new Plan(target), file)),
  )[0];
}

export function addStatusLine(plan: Plan, host: WiredHost, home: InstallTarget): void {
  const { statusLine } = host.wiring;
  if (!statusLine) return;
  const existing = existingStatusLine(host, [plan.target, home]);
  if (existing) {
    if (!plan.receipt.statusLine) plan.leave(existing, 'theirs', 'has a status line already');
    return;
  }
  plan.editJson(hookFiles(plan.target, host).at(-1) as string, (settings) => {
    if (settings.nodeAt([statusLine.key])) return;
    plan.receipt.statusLine = true;
    settings.add([statusLine.key], statusLine.value(plan.target.scope));
  });
}

export function removeStatusLine(plan: Plan, host: WiredHost): void {
  const { statusLine } = host.wiring;
  if (!statusLine || !plan.receipt.statusLine) return;
  plan.editJson(hookFiles(plan.target, host).at(-1) as string, (settings) =>
    settings.removeIfEqual([statusLine.key], statusLine.value(plan.target.scope)),
  );
}
