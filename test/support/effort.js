import { inject } from 'vitest';

/**
 * A file named `*.exhaustive.test.js` can be run briefly, as by `npm run test:git`, or in full by
 * `npm run test:exhaustive`. This chooses the value for the run at hand.
 */
export function effort({ brief, full }) {
  return inject('suite') === 'exhaustive' ? full : brief;
}
