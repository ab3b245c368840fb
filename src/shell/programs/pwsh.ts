import { textOf } from '../result.js';
import { UNKNOWN } from '../unknown.js';
import type { Call, Program } from './program.js';

export const PWSH: Program = {
  names: ['pwsh', 'powershell', 'pwsh.exe', 'powershell.exe'],
  run: startPowerShell,
};

/** `-ExecutionPolicy`, `-WorkingDirectory`, `-WindowStyle` and the other options that take a value. */
const POWERSHELL_VALUED = /^-(?:ex\w*|ep|wd|wo\w*|w|wi\w*|o|of|ou\w*|if|inp\w*|conf\w*|se\w*)$/i;

function startPowerShell({ name, args, shell, found }: Call): void {
  shell.disk.complete = false;
  let child = shell.spawn();
  let at = 0;
  const isOption = (full: string): boolean =>
    /^-./.test(args[at] ?? '') && full.startsWith(args[at]?.toLowerCase() ?? '');
  for (; /^-./.test(args[at] ?? '') && !isOption('-command') && !isOption('-file'); at++) {
    if (isOption('-encodedcommand') || args[at] === '-ec') return;
    if (/^-(?:wd|wo)/i.test(args[at] ?? '')) child = child.fork(args[at + 1] ?? UNKNOWN);
    if (POWERSHELL_VALUED.test(args[at] ?? '')) at++;
  }
  // With neither option, Windows PowerShell takes its operands for a command, and `pwsh` for a file.
  const isFile = isOption('-file') || (!isOption('-command') && name.startsWith('pwsh'));
  const words = args.slice(isOption('-file') || isOption('-command') ? at + 1 : at);
  const [first = '-'] = words;
  if (words.some((word) => found.has(word))) return;
  const script =
    first === '-'
      ? textOf(shell.stdin.stream)
      : isFile
        ? shell.disk.contentOf(child.resolve(first))
        : words.join(' ');
  shell.analysis.runPowerShell?.(script, child);
}
