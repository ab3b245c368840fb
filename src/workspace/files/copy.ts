import fs from 'node:fs';
import path from 'node:path';
import { closing } from '../descriptors.js';
import { makeFolder, publishNew, rename, syncFolder, viaTemporary } from '../files.js';
import { assertNoSymlink } from '../own-folders.js';

/** Copies a file, or a link as a link, durably and whole or not at all. Throws EEXIST unless `replace` is set. */
export function copyFile(from: string, to: string, { replace = false } = {}): void {
  assertNoSymlink(path.dirname(from));
  makeFolder(path.dirname(to));
  if (fs.lstatSync(from).isSymbolicLink()) {
    if (replace) fs.rmSync(to, { force: true });
    fs.symlinkSync(fs.readlinkSync(from), to);
  } else {
    viaTemporary(to, (temporary) => {
      fs.copyFileSync(from, temporary);
      syncFile(temporary);
      if (replace) rename(temporary, to);
      else publishNew(temporary, to);
    });
  }
  syncFolder(path.dirname(to));
}

function syncFile(file: string): void {
  const isWindows = process.platform === 'win32';
  // Windows flushes only a file that is open for writing, which a read-only one cannot be.
  if (isWindows && !(fs.statSync(file).mode & 0o200)) return;
  closing(fs.openSync(file, isWindows ? 'r+' : 'r'), fs.fsyncSync);
}
