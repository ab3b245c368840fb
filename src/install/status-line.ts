import { isDeepStrictEqual } from 'node:util';
import { CLAUDE_SETTINGS, claudeStatusLine } from '../hosts/claude/wiring.js';
import { Plan } from './plan.js';
import { addSetting, removeSetting, settingOf } from './settings.js';
import type { InstallTarget } from './target.js';

const KEY = 'statusLine';

/** The settings file that already gives Claude Code a status line. A project's would hide the user's. */
export function existingStatusLine(targets: InstallTarget[]): string | undefined {
  for (const target of targets) {
    const reader = new Plan(target);
    for (const name of CLAUDE_SETTINGS[target.scope]) {
      const file = target.locate('claude', name);
      if (reader.attempt(file, () => settingOf(reader.readText(file)?.trim() || '{}', KEY))) return file;
    }
  }
  return undefined;
}

export function addStatusLine(plan: Plan, home: InstallTarget): void {
  const existing = existingStatusLine([plan.target, home]);
  if (existing) {
    if (!plan.receipt.statusLine) plan.leave(existing, 'theirs', 'has a status line already');
    return;
  }
  const { file, value } = claudeStatusLine(plan.target.scope);
  plan.editJson(plan.target.locate('claude', file), (json, hollows) => {
    if (settingOf(json, KEY) !== undefined) return json;
    plan.receipt.statusLine = true;
    return addSetting(json, KEY, value, hollows);
  });
}

export function removeStatusLine(plan: Plan): void {
  if (!plan.receipt.statusLine) return;
  const { file, value } = claudeStatusLine(plan.target.scope);
  plan.editJson(plan.target.locate('claude', file), (json, hollows) =>
    isDeepStrictEqual(settingOf(json, KEY), value) ? removeSetting(json, KEY, hollows) : json,
  );
}
