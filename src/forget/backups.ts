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
import { HISTORY_FOLDER } from '../workspace/layout.js';
import { streamMatcher } from './bytes.js';
import { eraseFromRecord } from './documents.js';
import { type Eraser, isJournalName } from './eraser.js';
import { isKeptName } from './kept-files.js';

/** Git also takes a file for binary if it has a zero byte this early. */
const SNIFFED_BYTES = 8000;

/**
 * Cleans one backup. Returns undefined if it held nothing to erase, or else the binary files and links that it loses,
 * since a blank would spoil them. `scratch` is a private folder on the same file system, which the caller removes.
 * The backup verifies after each step, so a kill never spoils it.
 */
export async function cleanBackup(
  manifestFile: string,
  eraser: Eraser,
  scratch: string,
  dryRun: boolean,
): Promise<string[] | undefined> {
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
  const found = files.length > 0 ? await searchArchive(archive, eraser, scratch) : new Map<string, boolean>();
  const lost = [...found.keys()].filter((name) => found.get(name));
  const result = inManifest || found.size > 0 ? lost : undefined;
  if (!dryRun && inManifest) saveManifest({});
  if (dryRun || found.size === 0) return result;

  const entries = await unpackCurrent(archive, files, scratch);
  const [both, clean] = [path.join(scratch, 'both.tar'), path.join(scratch, 'clean.tar')];
  await appendToArchive(both, id, entries);
  const [kept, changed]: [Storable[], Storable[]] = [[], []];
  for (const entry of entries.filter(({ name }) => !found.get(name))) {
    const erasure = entry.isLink ? undefined : eraser.inFile(entry.path, entry.name);
    if (erasure?.remove) continue;
    erasure?.apply?.();
    const cleaned = { ...entry, name: cleanName(entry.name, eraser) };
    kept.push(cleaned);
    if (found.has(entry.name)) changed.push(cleaned);
  }
  await appendToArchive(both, id, changed);
  const cleanFiles = await appendToArchive(clean, id, kept);

  // The archive and its manifest cannot change in one step. An archive with both versions suits either manifest.
  await publish(both, archive, [files, cleanFiles]);
  saveManifest({ files: cleanFiles });
  await publish(clean, archive, [cleanFiles]);
  return result;
}

/** A blank is made of asterisks, which Windows does not allow in a name. */
function cleanName(name: string, eraser: Eraser): string {
  if (name.startsWith(`${HISTORY_FOLDER}/`) || !name.includes('/')) return name;
  const [top, inner] = [name.slice(0, name.indexOf('/')), name.slice(name.indexOf('/'))];
  const erased = eraser.inText(inner);
  return erased === inner ? name : top + erased.replaceAll('*', '_');
}

/**
 * The entries that hold something to erase, each with whether it must go as a whole. It looks at every one, also an
 * outdated copy that the manifest no longer names.
 */
async function searchArchive(
  archive: string,
  eraser: Eraser,
  scratch: string,
): Promise<Map<string, boolean>> {
  const found = new Map<string, boolean>();
  const copy = path.join(scratch, 'journal');
  for await (const { path: name, header, read } of readArchive(archive)) {
    if (cleanName(name, eraser) !== name) found.set(name, false);
    if (header.linkname && eraser.inText(header.linkname) !== header.linkname) found.set(name, true);
    if (header.type !== 'file') continue;
    if (isJournalName(name)) {
      await saveTo(copy, read);
      if (eraser.inFile(copy, name)) found.set(name, false);
    } else if (eraser.needles.length > 0) {
      const match = streamMatcher(eraser.needles);
      let start = Buffer.alloc(0);
      await read((chunk) => {
        if (start.length < SNIFFED_BYTES) start = Buffer.concat([start, chunk.subarray(0, SNIFFED_BYTES)]);
        if (match(chunk).length > 0) found.set(name, !isKeptName(name) && isBinary(start));
      });
    }
  }
  return found;
}

/** UTF-16 text has zero bytes too, and begins with a byte-order mark. */
function isBinary(start: Buffer): boolean {
  return start.includes(0) && !(start[0] === 0xff && start[1] === 0xfe);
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
