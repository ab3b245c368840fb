import * as pausing from '../guard/pause.js';
import { operation } from './operation.js';

export const pauseHooks = operation(pausing.pauseHooks);
