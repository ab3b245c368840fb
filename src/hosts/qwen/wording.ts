import { named, type Wording } from '../wording.js';

export const wording: Wording = {
  elements: named('system-reminder'),
  section: ['--- Content from referenced files ---', '--- End of content ---'],
};
