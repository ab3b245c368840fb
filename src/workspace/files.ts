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
export { openToRead, readBytes, readText, readTextLines, withOpenFile } from './files/read.js';
export {
  isInUse,
  makeFolder,
  makePrivateFolder,
  openToWrite,
  publishNew,
  removeFile,
  rename,
  replaceFile,
  syncFolder,
  viaTemporary,
  whenNotInUse,
  writeInPlace,
  writeSynced,
} from './files/write.js';
export { isStateReadOnly } from './own-folders.js';
export { uniqueToken } from './paths.js';
