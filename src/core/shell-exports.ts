import { GuardError } from './errors.js';
import { oneLine, shellQuote } from './text.js';

type Exporter = (name: string, value: string) => string;

const posix: Exporter = (name, value) => `export ${name}=${shellQuote(value)}`;
const fish: Exporter = (name, value) => `set -gx ${name} '${value.replace(/[\\']/g, '\\$&')}';`;
// PowerShell ends a quoted string at a typographic quote too.
const powershell: Exporter = (name, value) => `$env:${name} = '${value.replace(/['‘’‚‛]/g, '$&$&')}'`;

const EXPORTERS = new Map<string, Exporter>(
  Object.entries({ sh: posix, bash: posix, dash: posix, zsh: posix, fish, powershell, pwsh: powershell }),
);

/** Lines for `shell` to evaluate. */
export function exportLines(variables: Record<string, string>, shell = 'sh'): string {
  const exporter = EXPORTERS.get(shell.toLowerCase());
  if (!exporter) {
    throw new GuardError(
      'usage',
      `"${oneLine(shell)}" is not a known shell. Known: ${[...EXPORTERS.keys()].join(', ')}.`,
    );
  }
  return Object.entries(variables)
    .map(([name, value]) => `${exporter(name, value)}\n`)
    .join('');
}
