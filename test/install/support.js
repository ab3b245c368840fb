import fs from 'node:fs';
import path from 'node:path';

export const SETTINGS = '.claude/settings.json';
export const ALL_HOSTS = ['claude', 'codex', 'gemini', 'opencode', 'copilot', 'qwen', 'pi'];
export const AGENT = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'main' };

/** Files with their bytes, and the folders too. */
export function tree(box, folder = '.') {
  const names = fs
    .readdirSync(box.path(folder), { recursive: true })
    .filter((name) => !name.startsWith('.git/'));
  return { names: names.sort(), files: box.snapshot(folder) };
}

export function installedLine(box, file = SETTINGS) {
  return box.readJson(file).hooks.SessionStart.at(-1).hooks[0].command;
}

/** Runs a hook line as Claude Code does, launched in `launch`. */
export function fire(box, line, fields, { launch = '.', cwd = launch, env } = {}) {
  const payload = { session_id: 'main', cwd: box.path(cwd), ...fields };
  const input = JSON.stringify(payload);
  return box.run('/bin/sh', ['-c', line], {
    cwd,
    input,
    env: { CLAUDE_PROJECT_DIR: box.path(launch), ...env },
  });
}

export const START = { hook_event_name: 'SessionStart', source: 'startup' };

export function rogueWrite(box) {
  const tool_input = { file_path: box.path('sessions/current/artifacts/code/a.js'), content: 'a\n' };
  return { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input };
}

/** A PATH with the system's tools and Node, on which no copy of session-guard can be. */
export function pathWithoutPackage(box) {
  const folder = path.join(box.base, 'bare-bin');
  fs.mkdirSync(folder, { recursive: true });
  if (!fs.existsSync(`${folder}/node`)) fs.symlinkSync(process.execPath, `${folder}/node`);
  return `${folder}:/usr/bin:/bin`;
}
