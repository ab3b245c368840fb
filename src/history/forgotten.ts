// What other features may use of forgotten/.
export { readForgotten, saveMarker } from './forgotten/markers.js';
export { streamOf } from './forgotten/records.js';
export {
  BLANK,
  blank,
  escapeJson,
  literalSpans,
  type Span,
  spansByFragment,
  spellingsOf,
} from './forgotten/rules.js';
