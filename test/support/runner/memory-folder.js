import fs from 'node:fs';

const SHARED_MEMORY = '/dev/shm';
const ROOM_NEEDED = 2 ** 30;

/**
 * A folder in memory for scratch workspaces, if this machine has one. On a disk the tests spend longer waiting
 * for `fsync` and `unlink` than working. A container's is often too small, or forbids running scripts from it.
 */
export function memoryFolder() {
  const probe = `${SHARED_MEMORY}/session-guard-probe-${process.pid}`;
  try {
    const { bavail, bsize } = fs.statfsSync(SHARED_MEMORY);
    if (bavail * bsize < ROOM_NEEDED) return undefined;
    fs.writeFileSync(probe, '', { mode: 0o700, flag: 'wx' });
    try {
      fs.accessSync(probe, fs.constants.X_OK);
    } finally {
      fs.rmSync(probe);
    }
    return SHARED_MEMORY;
  } catch {
    return undefined;
  }
}
