export function pauseHooksJson(hooksPaused: boolean): { hooksPaused: boolean } {
  return { hooksPaused };
}
