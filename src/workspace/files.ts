// The one way to use the file system. In the guard's own folders these functions follow no link and ignore
// state that came with a clone: see `own-folders.ts`.
// Every module calls `fs.x` through the default export, so that the fault tests can fail each step.
export {
  exists,
  ifPresent,
  isMissing,
  listFolder,
  lstatOf,
  statOf,
  type TreeEntry,
  walk,
} from './files/inspect.js';
export { createNote, readNote, writeNote } from './files/notes.js';
export { openToRead, readBytes, readText, readTextLines } from './files/read.js';
export { isStateReadOnly, treatStateAsReadOnly } from './files/read-only-state.js';
export { isInUse, rename, whenNotInUse } from './files/rename.js';
export {
  makeFolder,
  makePrivateFolder,
  openToWrite,
  publishNew,
  removeFile,
  replaceFile,
  syncFolder,
  viaTemporary,
  writeInPlace,
  writeSynced,
} from './files/write.js';
export { uniqueToken } from './paths.js';
