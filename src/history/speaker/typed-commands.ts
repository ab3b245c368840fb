// Clients store a slash command or a shell command in markup of their own. This gives back what was typed.

interface Typed {
  typed: string;
  /** What the client stored with it, such as the command's output. */
  added: string;
}

const CODEX_SHELL = /^\s*<user_shell_command>\s*<command>([\s\S]*?)<\/command>([\s\S]*)$/;
const GEMINI_SHELL =
  /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```(\n\nThis produced [\s\S]*)$/;

/** In every stored text that `asTyped` rewords. A search cannot rule such a text out by its bytes. */
export const COMMAND_MARKUP =
  /<command-name>|<bash-input>|<user-memory-input>|<user_shell_command>|I ran the following shell/;

export function asTyped(source: string, text: string): Typed | undefined {
  if (source === 'claude') return claudeCommand(text);
  const shell = source === 'codex' ? CODEX_SHELL : source === 'gemini' ? GEMINI_SHELL : undefined;
  const [, command, output = ''] = shell?.exec(text) ?? [];
  if (command === undefined) return undefined;
  return { typed: `!${command.trim()}`, added: output.replace('</user_shell_command>', '') };
}

/** The elements of a slash command come in any order. */
function claudeCommand(text: string): Typed | undefined {
  const element =
    /\s*<(command-(?:name|message|args)|skill-format|bash-input|user-memory-input)>([\s\S]*?)<\/\1>/y;
  const values: Record<string, string> = {};
  let end = 0;
  for (let match = element.exec(text); match; match = element.exec(text)) {
    values[match[1] as string] = (match[2] as string).trim();
    end = element.lastIndex;
  }
  const added = text.slice(end);
  // Prose after the markup means that a person pasted it, and is asking about it.
  if (!/^\s*(<|$)/.test(added)) return undefined;
  const {
    'command-name': name,
    'command-args': args,
    'bash-input': shell,
    'user-memory-input': memory,
  } = values;
  if (name) return { typed: [name.replace(/^\/?/, '/'), args].filter(Boolean).join(' '), added };
  if (shell) return { typed: `!${shell}`, added };
  return memory ? { typed: `# ${memory}`, added } : undefined;
}
