import { inject } from 'vitest';

/**
 * A file named `*.exhaustive.test.js` is run twice: briefly by `npm test`, and in full by
 * `npm run test:exhaustive`. This chooses the value for the run at hand.
 */
export function effort({ brief, full }) {
  return inject('suite') === 'exhaustive' ? full : brief;
}
