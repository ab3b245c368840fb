// What other features may use of report/.
export { descriptorNamed, isStream } from './report/output-stream.js';
export { type Report, report } from './report/write.js';
