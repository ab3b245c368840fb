import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../lib/errors.js';
import { prettyJson } from '../lib/json.js';
import { parseStored } from '../lib/stored-json.js';
import { readBackup } from '../lifecycle/backup/catalogue.js';
import { archiveOf, type BackedUpFile } from '../lifecycle/backup/manifest.js';
import { appendToArchive, readArchive, type Storable } from '../lifecycle/backup/tar.js';
import { archiveContentProblem } from '../lifecycle/backup/verify.js';
import { makeFolder, openToWrite, readText, rename, replaceFile, syncFolder } from '../workspace/files.js';
import { streamMatcher } from './bytes.js';
import { eraseFromRecord } from './documents.js';
import { type Eraser, isJournalName } from './eraser.js';

/**
 * Cleans one backup, and returns whether it held anything to erase. `scratch` is a private folder on the same
 * file system, which the caller removes. The backup verifies after each step, so a kill never spoils it.
 */
export async function cleanBackup(
  manifestFile: string,
  eraser: Eraser,
  scratch: string,
  dryRun: boolean,
): Promise<boolean> {
  const { id, files = [], metadata } = readBackup(manifestFile);
  const archive = archiveOf(manifestFile);
  const manifest = parseStored(readText(manifestFile) ?? '');
  // The names in `files` must go on matching those in the archive.
  const words = eraseFromRecord({ ...manifest, metadata: null, files: null }, eraser);
  const erased = eraseFromRecord(metadata, eraser);
  if (Object.keys(erased).length > 0) words.metadata = { ...metadata, ...erased };
  const saveManifest = (more: object): void =>
    replaceFile(manifestFile, prettyJson({ ...manifest, ...words, ...more }), 0o600);
  makeFolder(scratch, 0o700);

  const inManifest = Object.keys(words).length > 0;
  const inArchive = files.length > 0 && (await archiveHolds(archive, eraser, scratch));
  if (dryRun) return inManifest || inArchive;
  if (inManifest) saveManifest({});
  if (!inArchive) return inManifest;

  const entries = await unpackCurrent(archive, files, scratch);
  const [both, clean] = [path.join(scratch, 'both.tar'), path.join(scratch, 'clean.tar')];
  await appendToArchive(both, id, entries);
  const erasures = new Map(
    entries.map((entry) => [entry, entry.isLink ? undefined : eraser.inFile(entry.path, entry.name)]),
  );
  for (const erasure of erasures.values()) erasure?.apply?.();
  const kept = entries.filter((entry) => !erasures.get(entry)?.remove);
  await appendToArchive(
    both,
    id,
    kept.filter((entry) => erasures.get(entry)),
  );
  const cleanFiles = await appendToArchive(clean, id, kept);

  // The archive and its manifest cannot change in one step. An archive with both versions suits either manifest.
  await publish(both, archive, [files, cleanFiles]);
  saveManifest({ files: cleanFiles });
  await publish(clean, archive, [cleanFiles]);
  return true;
}

/** Looks at every entry, also an outdated copy that the manifest no longer names. */
async function archiveHolds(archive: string, eraser: Eraser, scratch: string): Promise<boolean> {
  const copy = path.join(scratch, 'journal');
  for await (const entry of readArchive(archive)) {
    if (entry.header.type !== 'file') continue;
    let found = false;
    if (isJournalName(entry.path)) {
      await saveTo(copy, entry.read);
      found = eraser.inFile(copy, entry.path) !== undefined;
    } else if (eraser.needles.length > 0) {
      const match = streamMatcher(eraser.needles);
      await entry.read((chunk) => {
        found ||= match(chunk).length > 0;
      });
    }
    if (found) return true;
  }
  return false;
}

/** Copies out the version of each file that the manifest names. They are numbered, since an archive's names are not trusted. */
async function unpackCurrent(archive: string, files: BackedUpFile[], scratch: string): Promise<Storable[]> {
  const missing = new Map(files.map((file) => [file.path, file.sha256]));
  const entries: Storable[] = [];
  for await (const { path: name, header, read } of readArchive(archive)) {
    const copy = path.join(scratch, String(entries.length));
    if (!missing.has(name) || (await saveTo(copy, read)) !== missing.get(name)) continue;
    const isLink = header.type === 'symlink';
    if (isLink) {
      fs.rmSync(copy);
      fs.symlinkSync(header.linkname ?? '', copy);
    }
    entries.push({
      name,
      path: copy,
      isLink,
      mode: header.mode ?? 0o600,
      mtimeMs: header.mtime?.getTime() ?? 0,
    });
    missing.delete(name);
    if (missing.size === 0) return entries;
  }
  throw new GuardError('damaged', `${archive} lacks files that its manifest names, so it was left as it is.`);
}

async function saveTo(
  file: string,
  read: (onChunk: (chunk: Buffer) => void) => Promise<string>,
): Promise<string> {
  const descriptor = openToWrite(file, 'w', 0o600);
  try {
    return await read((chunk) => fs.writeFileSync(descriptor, chunk));
  } finally {
    fs.closeSync(descriptor);
  }
}

async function publish(draft: string, archive: string, manifests: BackedUpFile[][]): Promise<void> {
  for (const files of manifests) {
    const fault = await archiveContentProblem(draft, files);
    if (fault) throw new GuardError('io', `The cleaned copy of ${archive} ${fault}, so it was not used.`);
  }
  rename(draft, archive);
  syncFolder(path.dirname(archive));
}
