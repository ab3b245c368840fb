// What other features may use of backup/.
export { type Backup, findBackup, readBackup } from './backup/catalogue.js';
export { BackupDraft } from './backup/draft.js';
export { archiveOf, type BackedUpFile } from './backup/manifest.js';
export { appendToArchive, readArchive, type Storable } from './backup/tar.js';
export { unpack } from './backup/unpack.js';
export { contentFault, sizeFault } from './backup/verify.js';
