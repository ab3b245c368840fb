// Each of these takes a hook some 3 ms to load, so it is loaded by the first call that needs it.

export const childProcess = () => process.getBuiltinModule('node:child_process');
export const zlib = () => process.getBuiltinModule('node:zlib');

export function digest(parts: (string | Buffer)[], algorithm = 'sha1'): string {
  const hash = process.getBuiltinModule('node:crypto').createHash(algorithm);
  for (const part of parts) hash.update(part);
  return hash.digest('hex');
}

/** Milliseconds on a steady clock. The first use of `performance` would load a module too. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}
