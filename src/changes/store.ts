// What other features may use of store/.
export { findGit, isTimeout, projectGit } from './store/git.js';
export { type ChangeRecord, locateRecord } from './store/location.js';
export { damageInLog } from './store/log.js';
export { BlobReader } from './store/objects.js';
export { currentPrompt, readPrompt } from './store/prompts.js';
export { readScanState } from './store/scan-state.js';
export { checkStore, isWritable } from './store/setup.js';
