/** Patterns of which one matches every plain command line that the analysis has something to say about. */
export const SHELL_CUES: readonly string[] = [
  ' rm ',
  ' mkdir ',
  'session-guard',
  'session-start',
  'session-closeout',
];
