// As much of PowerShell's grammar as tells commands, their arguments and their redirections apart.
// Expressions and keyword statements are kept as plain lists of words.

export type Part =
  | { type: 'text'; text: string; quoted: boolean }
  | { type: 'variable'; name: string }
  /** `(…)`, `$(…)` or `@(…)`. */
  | { type: 'group'; script: Script }
  /** `{…}`, which runs only if something calls it. */
  | { type: 'block'; script: Script }
  /** A property, a method's result or an element. Only a property has a name. */
  | { type: 'member'; of: Word; name?: string };

export type Word = Part[];

/** Words joined by commas. */
export type Argument = Word[];

export interface Redirect {
  /** It takes what the command prints, and not only its errors or warnings. */
  takesOutput: boolean;
  append: boolean;
  target: Word;
}

export interface Command {
  /** It follows `&` or `.`, so its first word names what to run even if it is quoted. */
  called: boolean;
  args: Argument[];
  redirects: Redirect[];
}

export interface Statement {
  /** The operator between this statement and the one before. */
  after?: string;
  /** The operator is `=`, `+=` and so on, or the `in` of a `foreach`. */
  assigns?: { name: string; operator: string };
  pipeline: Command[];
}

export type Script = Statement[];

export const KEYWORD = /^(?:if|foreach|for|while|do|try|switch|function|filter|trap)$/;

/** An argument's text in lower case, if it is one word without quotes or expansions. */
export function bareWord(argument: Argument | undefined): string | undefined {
  const part = onlyPart(argument);
  return part?.type === 'text' && !part.quoted ? part.text.toLowerCase() : undefined;
}

export function onlyPart(argument: Argument | undefined): Part | undefined {
  return argument?.length === 1 && argument[0]?.length === 1 ? argument[0][0] : undefined;
}

export function scriptOf(argument: Argument | undefined, type: 'block' | 'group'): Script | undefined {
  const part = onlyPart(argument);
  return part?.type === type ? part.script : undefined;
}
