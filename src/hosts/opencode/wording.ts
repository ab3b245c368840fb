import { named, type Wording } from '../wording.js';

export const wording: Wording = {
  elements: named('system-reminder'),
  refusal: /^(?:Error: )?The user rejected permission to use this [^\n]{0,60}?following feedback: /,
};
