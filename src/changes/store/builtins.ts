// Each of these takes a hook some 3 ms to load, so it is loaded by the first call that needs it.

export const childProcess = () => process.getBuiltinModule('node:child_process');
export const zlib = () => process.getBuiltinModule('node:zlib');

export function sha1(...parts: (string | Buffer)[]): string {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha1');
  for (const part of parts) hash.update(part);
  return hash.digest('hex');
}
