import { powerShellQuote, shellQuote } from '../lib/text.js';

/** A command that first sets these environment variables, in its own language. An undefined one is removed. */
export function withVariables(
  { command, dialect }: { command: string; dialect?: 'powershell' | undefined },
  variables: Record<string, string | undefined>,
): string {
  const statements = Object.entries(variables).map(([name, value]) => {
    if (dialect) return `$env:${name} = ${value === undefined ? '$null' : powerShellQuote(value)}`;
    return value === undefined ? `unset ${name}` : `export ${name}=${shellQuote(value)}`;
  });
  return [...statements, command].join('; ');
}
