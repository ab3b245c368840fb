import { shellQuote } from '../../lib/text.js';

/**
 * A name as one word of a command that a person pastes into their own shell. Undefined if no spelling is safe in all
 * of the platform's shells.
 */
export function pastedWord(name: string, platform: NodeJS.Platform): string | undefined {
  const operand = name.replace(/^-/, './-');
  // fish reads a backslash even between single quotes.
  if (platform !== 'win32') return /[\\\t\n\p{Cs}]/u.test(operand) ? undefined : shellQuote(operand);
  // Only double quotes group in cmd, PowerShell and Git Bash alike, and each of them expands something within.
  if (/^[\w./-]+$/.test(operand)) return operand;
  return /^[\p{L}\p{M}\p{N} _./@+,'[\]-]+$/u.test(operand) ? `"${operand}"` : undefined;
}
