// What other features may use of sinks/.
export { approvalOf, cursorFolder } from './sinks/approval.js';
export { Cursor } from './sinks/cursor.js';
export { flushSinks } from './sinks/flush.js';
