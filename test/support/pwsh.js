import fs from 'node:fs';
import path from 'node:path';

/** Keeps PowerShell off the network, and lets it start on a machine without ICU. */
export const PWSH_ENV = {
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  NO_COLOR: '1',
};

/** The full path of `pwsh`, since a scratch workspace has a PATH of its own. */
export function pwshPath() {
  const found = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, 'pwsh'))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error('This test needs PowerShell: put pwsh on the PATH.');
  return found;
}

/** Runs a command line in the real PowerShell. The options are those of `box.run`. */
export function pwsh(box, command, { env, ...options } = {}) {
  const args = ['-NoProfile', '-NonInteractive', '-Command', command];
  return box.run(pwshPath(), args, { ...options, env: { ...PWSH_ENV, ...env } });
}
