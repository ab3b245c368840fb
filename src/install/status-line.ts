import { isDeepStrictEqual } from 'node:util';
import { CLAUDE_SETTINGS, claudeStatusLine } from '../hosts/claude/wiring.js';
import { Plan } from './plan.js';
import { addSetting, removeSetting, settingOf } from './settings.js';
import type { Site } from './target.js';

const KEY = 'statusLine';

/** The settings file that already gives Claude Code a status line. A project's would hide the user's. */
export function existingStatusLine(sites: Site[]): string | undefined {
  for (const site of sites) {
    const reader = new Plan(site);
    for (const name of CLAUDE_SETTINGS[site.scope]) {
      const file = site.locate('claude', name);
      if (reader.attempt(file, () => settingOf(reader.readText(file)?.trim() || '{}', KEY))) return file;
    }
  }
  return undefined;
}

export function addStatusLine(plan: Plan, home: Site): void {
  const existing = existingStatusLine([plan.site, home]);
  if (existing) {
    if (!plan.receipt.statusLine) plan.leave(existing, 'theirs', 'has a status line already');
    return;
  }
  const { file, value } = claudeStatusLine(plan.site.scope);
  plan.editJson(plan.site.locate('claude', file), (json, hollows) => {
    if (settingOf(json, KEY) !== undefined) return json;
    plan.receipt.statusLine = true;
    return addSetting(json, KEY, value, hollows);
  });
}

export function removeStatusLine(plan: Plan): void {
  if (!plan.receipt.statusLine) return;
  const { file, value } = claudeStatusLine(plan.site.scope);
  plan.editJson(plan.site.locate('claude', file), (json, hollows) =>
    isDeepStrictEqual(settingOf(json, KEY), value) ? removeSetting(json, KEY, hollows) : json,
  );
}
