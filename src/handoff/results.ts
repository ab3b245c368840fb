import { type ActivationJson, activationJson } from '../lifecycle/results.js';
import type { Transition } from './next.js';

export function nextJson(transition: Transition): ActivationJson & Pick<Transition, 'promoted' | 'carried'> {
  return { ...activationJson(transition), promoted: transition.promoted, carried: transition.carried };
}
