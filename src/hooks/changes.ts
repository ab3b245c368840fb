import { recordEvent } from '../changes/observer.js';
import type { Observer } from './observer.js';
import { tellOfLosses } from './protection.js';

/** It comes after the judges: a refused call is never opened, and a redirected one is recorded where it lands. */
export const changes: Observer = {
  async otherwise(callContext, event, soFar) {
    return tellOfLosses(callContext, event, await recordEvent(callContext, event, soFar));
  },
};
