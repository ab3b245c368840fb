import fs from 'node:fs';
import path from 'node:path';
import { makeFolder, publishNew, syncFolder, viaTemporary } from './files.js';
import { unlinked } from './own-folders.js';

/** Copies a file, or a link as a link, durably and whole or not at all. Throws EEXIST unless `replace` is set. */
export function copyFile(from: string, to: string, { replace = false } = {}): void {
  unlinked(path.dirname(from));
  makeFolder(path.dirname(to));
  if (fs.lstatSync(from).isSymbolicLink()) {
    if (replace) fs.rmSync(to, { force: true });
    fs.symlinkSync(fs.readlinkSync(from), to);
  } else {
    viaTemporary(to, (temporary) => {
      fs.copyFileSync(from, temporary);
      const descriptor = fs.openSync(temporary, 'r');
      try {
        fs.fsyncSync(descriptor);
      } finally {
        fs.closeSync(descriptor);
      }
      if (replace) fs.renameSync(temporary, to);
      else publishNew(temporary, to);
    });
  }
  syncFolder(path.dirname(to));
}
