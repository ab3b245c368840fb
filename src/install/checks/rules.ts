// Which versions of a client the wiring serves.
import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import type { ClientProgram } from '../../hosts/client.js';

/** The first `1.2.3` in a text, without any suffix. Undefined for 0.0.0, which development builds report. */
export function versionIn(text: unknown): string | undefined {
  const [found] = /(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}(?!\d)/.exec(String(text).slice(0, 1000)) ?? [];
  const version = valid(found, { loose: true });
  return version && version !== '0.0.0' ? version : undefined;
}

export function judgeVersion(
  { oldest, newestMajor }: ClientProgram,
  version: string,
): 'served' | 'too-old' | 'too-new' {
  if (lt(version, oldest)) return 'too-old';
  return lt(version, `${newestMajor + 1}.0.0`) ? 'served' : 'too-new';
}
