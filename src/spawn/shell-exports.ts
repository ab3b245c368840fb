import { GuardError } from '../lib/errors.js';
import { oneLine, powerShellQuote, printable, shellQuote } from '../lib/text.js';

type Exporter = (name: string, value: string) => string;

/** Control characters are escaped, since the lines may be printed on a terminal or read by a model. */
const isControl = (character: string): boolean => character === '\n' || printable(character) !== character;

function escapeControls(value: string, escapeOne: (character: string) => string): string {
  return [...value].map((character) => (isControl(character) ? escapeOne(character) : character)).join('');
}

const codeOf = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, '0');

const posix: Exporter = (name, value) => {
  if (![...value].some(isControl)) return `export ${name}=${shellQuote(value)}`;
  const octal = (character: string): string =>
    [...new TextEncoder().encode(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  // The dot keeps a newline at the end, which the substitution would drop.
  const format = shellQuote(`${escapeControls(value.replace(/[\\%]/g, '$&$&'), octal)}.`);
  return `${name}=$(printf -- ${format}); export ${name}="\${${name}%.}"`;
};
const fish: Exporter = (name, value) =>
  `set -gx ${name} '${escapeControls(value.replace(/[\\']/g, '\\$&'), (mark) => `'\\u${codeOf(mark)}'`)}';`;
const powershell: Exporter = (name, value) =>
  `$env:${name} = ${escapeControls(powerShellQuote(value), (mark) => `' + [char]0x${codeOf(mark)} + '`)}`;

const EXPORTERS = new Map<string, Exporter>(
  Object.entries({ sh: posix, bash: posix, dash: posix, zsh: posix, fish, powershell, pwsh: powershell }),
);

/** Lines for `shell` to evaluate. */
export function exportLines(variables: Record<string, string>, shell = 'sh'): string {
  const exporter = EXPORTERS.get(shell.toLowerCase());
  if (!exporter) {
    const known = [...EXPORTERS.keys()].join(', ');
    throw new GuardError('usage', `"${oneLine(shell)}" is not a known shell. Known: ${known}.`);
  }
  return Object.entries(variables)
    .map(([name, value]) => `${exporter(name, value)}\n`)
    .join('');
}
