import { named, type Wording } from '../wording.js';

/** pi puts a skill's text, and each file that is named with `@`, in front of what the person typed. */
export const wording: Wording = { elements: named('skill', 'file') };
