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
