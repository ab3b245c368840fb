import fs from 'node:fs';
import path from 'node:path';

const grouped = (key) => (hooks) => hooks.SessionStart[0].hooks[0][key];

/** For each host that runs a line: its settings in a project and for a user, and the line that Windows gets. */
export const WINDOWS_LINES = {
  claude: { files: ['.claude/settings.json'], lineIn: grouped('command') },
  codex: { files: ['.codex/hooks.json'], lineIn: grouped('commandWindows') },
  gemini: { files: ['.gemini/settings.json'], lineIn: grouped('command') },
  qwen: { files: ['.qwen/settings.json'], lineIn: grouped('command') },
  copilot: {
    files: ['.github/hooks/session-guard.json', '.copilot/hooks/session-guard.json'],
    lineIn: (hooks) => hooks.SessionStart[0].powershell,
  },
};

/** The line that `init` installed under the folder `top`. */
export function windowsLine(box, host, top = box.root) {
  const { files, lineIn } = WINDOWS_LINES[host];
  return lineIn(box.readJson(files.map((file) => `${top}/${file}`).find((file) => box.exists(file))).hooks);
}

/** A PATH with no `sh`. It has `dirname`, which a launcher of `pwsh` may need. */
export function pathWithOnly(box, programs) {
  const folder = fs.mkdtempSync(path.join(box.base, 'only-'));
  for (const name of ['dirname', ...programs])
    fs.symlinkSync(name === 'node' ? process.execPath : `/usr/bin/${name}`, `${folder}/${name}`);
  return folder;
}
