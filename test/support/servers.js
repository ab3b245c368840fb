import fs from 'node:fs';
import path from 'node:path';
import { isOwnProcess, readEndpoint } from '../../src/server/endpoint.js';

/** The endpoint files, and the files of servers that are starting, in the HOME of the scratch folder `base`. */
export function serverFiles(base) {
  const folder = `${base}/home/.local/state/session-guard/servers`;
  try {
    const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
    return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  } catch {
    // There has been no server, or one is removing its folder as it exits.
    return [];
  }
}

/** Kills the servers that a test's hooks started. One that is still starting exits when its file is removed. */
export function killServers(base) {
  for (const file of serverFiles(base)) {
    const endpoint = readEndpoint(file);
    if (endpoint && endpoint.pid !== process.pid && isOwnProcess(endpoint))
      process.kill(endpoint.pid, 'SIGKILL');
    fs.rmSync(file, { force: true });
  }
}
