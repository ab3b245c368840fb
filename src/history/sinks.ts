// What other features may use of sinks/.
export { approvalOf } from './sinks/approval.js';
export { flushSinks } from './sinks/flush.js';
