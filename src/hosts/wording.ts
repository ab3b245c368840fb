// How a client words the text that it stores as the person's. `speaker.ts` applies it.

export interface Wording {
  /** A message that begins like this is the client's, to its end. */
  openings?: RegExp;
  /** Names of the elements that the client writes alone, or beside what the person typed. */
  elements?: RegExp;
  /** Text that the client puts in front of what the person typed. */
  preamble?: RegExp;
  /** The first and last line of a section that the client adds. Without the last, it runs to the end. */
  section?: [string, string];
  /** How a tool's result begins when the person declined the call and said why. Their words follow. */
  refusal?: RegExp;
  /** The client's own words after the person's reason, or in its place. */
  afterRefusal?: RegExp;
  /** How the client stores a slash command or a shell command that the person typed. */
  commands?: {
    /** Found in every text that `read` accepts. A search cannot rule such a text out by its stored bytes. */
    markup: RegExp;
    read(text: string): TypedText | undefined;
  };
}

export interface TypedText {
  typed: string;
  /** What the client stored with it, such as a command's output. */
  added: string;
}

export const startingWith = (...patterns: string[]): RegExp => new RegExp(`^\\s*(?:${patterns.join('|')})`);
export const named = (...names: string[]): RegExp => new RegExp(`^(?:${names.join('|')})$`);

/** For a client that stores a typed shell command as `pattern`, which captures the command and then its output. */
export function shellCommands(markup: RegExp, pattern: RegExp): Wording['commands'] {
  const read = (text: string): TypedText | undefined => {
    const [, command, ...output] = pattern.exec(text) ?? [];
    return command === undefined ? undefined : { typed: `!${command.trim()}`, added: output.join('') };
  };
  return { markup, read };
}

/** `text` without the elements of this name, which the client has put among a person's words. */
export function withoutElements(text: string, name: string): string {
  const [before = '', ...rest] = text.split(`<${name}>`);
  return (before + rest.map((piece) => piece.split(`</${name}>`).at(-1)).join('')).trim();
}
