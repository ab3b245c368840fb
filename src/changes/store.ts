// What other features may use of store/.
export { findGit } from './store/git.js';
export { locateRecord } from './store/location.js';
export { readScanState } from './store/scan-state.js';
export { checkStore, isWritable } from './store/setup.js';
