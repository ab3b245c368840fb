// Which versions of a client the wiring serves.
import type { ClientProgram } from '../hosts/client.js';

/** The first `1.2.3` in a text, without any suffix. Undefined for 0.0.0, which development builds report. */
export function versionIn(text: unknown): string | undefined {
  const [version] = /(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}(?!\d)/.exec(String(text).slice(0, 1000)) ?? [];
  return version === '0.0.0' ? undefined : version;
}

/** Both are as `versionIn` gives them. */
export function isBefore(version: string, other: string): boolean {
  const [ours, theirs] = [partsOf(version), partsOf(other)];
  return (ours.map((part, index) => part - (theirs[index] ?? 0)).find(Boolean) ?? 0) < 0;
}

/** `installed` holds the text of each file through which the client is wired. */
export function judgeVersion(
  { oldest, newestMajor, needs }: ClientProgram,
  version: string,
  installed: string[],
): 'served' | 'too-old' | 'too-new' | 'needs-init' {
  if (isBefore(version, oldest)) return 'too-old';
  if (!isBefore(version, `${newestMajor + 1}.0.0`)) return 'too-new';
  if (!needs || isBefore(version, needs.from)) return 'served';
  return installed.every((text) => text.includes(needs.text)) ? 'served' : 'needs-init';
}

function partsOf(version: string): number[] {
  return version.split('.').map(Number);
}
