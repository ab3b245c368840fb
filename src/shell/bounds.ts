/** Limits on the work that one command line may cause. What lies past one is treated as unknown. */
export const BOUNDS = {
  /** Characters that are parsed, once long heredocs and long quoted text are left out. */
  source: 128 * 1024,
  /** Substitutions, functions, shells and wrappers inside one another. */
  nesting: 32,
  /** Words that one word's braces expand to. */
  braceWords: 1024,
  /** Characters of a pattern, or of a text that one is tried on piece by piece. */
  patternLength: 1024,
  /** Entries that one `find` or one glob visits. */
  walk: 5000,
  /** Entries that are reported for one copied or moved folder. */
  copied: 500,
  /** Git commands that are read for what they do to uncommitted work. */
  gitCommands: 100,
  /** File system lookups by all walks together. */
  lookups: 30_000,
  /** After this many steps loops are no longer repeated, so that the commands after a long loop are still analysed. */
  repeatSteps: 10_000,
  steps: 50_000,
  /** Characters that all expansions and outputs together may produce. */
  characters: 8 * 1024 * 1024,
} as const;

/** What a word costs beyond its length, in characters, so that a million empty ones are not free. */
export const WORD_COST = 64;

export class Budget {
  private steps = 0;
  private characters = 0;
  private depth = 0;
  private refused = false;

  get mayRepeat(): boolean {
    return this.steps < BOUNDS.repeatSteps;
  }

  /** Some of the line was skipped for lack of steps, room or depth. */
  get ranOut(): boolean {
    return this.refused || !this.mayRepeat;
  }

  step(count = 1): boolean {
    this.steps += count;
    return this.steps < BOUNDS.steps;
  }

  /** Counts text that was produced, and says whether there was room for it. */
  afford(characters: number): boolean {
    const fits = this.characters + characters <= BOUNDS.characters;
    if (fits) this.characters += characters;
    else this.refused = true;
    return fits;
  }

  affordWords(words: string[]): boolean {
    return this.afford(words.reduce((sum, { length }) => sum + length + WORD_COST, 0));
  }

  /**
   * Runs `work` one level deeper, unless that exceeds the limit. Once `repeatSteps` is used up, the limit is much
   * lower.
   */
  nested<T>(work: () => T): T | undefined {
    if (this.depth >= (this.mayRepeat ? BOUNDS.nesting : 3) || !this.step()) {
      this.refused = true;
      return undefined;
    }
    this.depth++;
    try {
      return work();
    } finally {
      this.depth--;
    }
  }
}
