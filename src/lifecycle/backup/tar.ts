import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { Writable } from 'node:stream';
import tar from 'tar-stream';
import { writeAt } from '../../workspace/descriptors.js';
import { ifPresent, openToRead } from '../../workspace/files.js';
import type { BackedUpFile } from './manifest.js';

/** Kept small because chunks awaiting garbage collection, not those in use, set the peak memory. */
const CHUNK_BYTES = 64 * 1024;
/** The two empty blocks that end a tar file. */
const TRAILER_BYTES = 1024;

const endOfEntries = (archiveSize: number): number => Math.max(0, archiveSize - TRAILER_BYTES);
const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A file or link to store. It holds no `fs.Stats`, which would cost a kilobyte for each of many thousands. */
export interface Storable {
  /** Relative to the session's folder. */
  name: string;
  path: string;
  isLink: boolean;
  mode: number;
  mtimeMs: number;
}

/**
 * Streams `entries` onto the end of a tar file, under `folderName/`, and syncs it. The tar is not compressed
 * so that it can be added to: a crash while adding leaves every earlier entry readable.
 */
export async function appendToArchive(
  file: string,
  folderName: string,
  entries: Storable[],
  onFile: () => void = () => {},
): Promise<BackedUpFile[]> {
  const descriptor = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
  try {
    const pack = tar.pack();
    // Both must have stopped before the descriptor is closed, or one could write to whatever reuses its number.
    const [written, filled] = await Promise.allSettled([
      drain(pack, descriptor, endOfEntries(fs.fstatSync(descriptor).size)),
      fill(pack, folderName, entries, onFile),
    ]);
    if (written.status === 'rejected') throw written.reason;
    if (filled.status === 'rejected') throw filled.reason;
    fs.fsyncSync(descriptor);
    return filled.value;
  } finally {
    fs.closeSync(descriptor);
  }
}

async function drain(pack: tar.Pack, descriptor: number, start: number): Promise<void> {
  let position = start;
  for await (const chunk of pack as AsyncIterable<Buffer>) {
    writeAt(descriptor, chunk, position);
    position += chunk.length;
  }
}

async function fill(
  pack: tar.Pack,
  folderName: string,
  entries: Storable[],
  onFile: () => void,
): Promise<BackedUpFile[]> {
  const stored: BackedUpFile[] = [];
  try {
    for (const entry of entries) {
      const header = {
        name: `${folderName}/${entry.name}`,
        mode: entry.mode & 0o777,
        mtime: new Date(entry.mtimeMs),
      };
      const added = entry.isLink ? addLink(pack, header, entry) : await addFile(pack, header, entry);
      if (added) stored.push(added);
      onFile();
    }
    pack.finalize();
    return stored;
  } catch (error) {
    pack.destroy(error as Error);
    throw error;
  }
}

function addLink(pack: tar.Pack, header: tar.Headers, entry: Storable): BackedUpFile | undefined {
  const linkname = ifPresent(() => fs.readlinkSync(entry.path));
  if (linkname === undefined) return undefined;
  pack.entry({ ...header, type: 'symlink', linkname }).on('error', () => {});
  return { path: entry.name, type: 'symlink', size: 0, sha256: sha256(linkname) };
}

async function addFile(
  pack: tar.Pack,
  header: tar.Headers,
  entry: Storable,
): Promise<BackedUpFile | undefined> {
  const descriptor = ifPresent(() => openToRead(entry.path));
  if (descriptor === undefined) return undefined;
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) return undefined;
    const { size } = stats;
    const hash = createHash('sha256');
    const sink = pack.entry({ ...header, size });
    const closed = new Promise<void>((resolve, reject) => sink.on('error', reject).on('close', resolve));
    closed.catch(() => {});
    // The header has promised `size` bytes. A file that shrinks meanwhile is padded, and stored again later.
    for (let position = 0; position < size; position += CHUNK_BYTES) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, size - position));
      fs.readSync(descriptor, chunk, 0, chunk.length, position);
      hash.update(chunk);
      if (!sink.write(chunk)) await drained(sink);
      if (sink.destroyed) break;
    }
    sink.end();
    await closed;
    return { path: entry.name, type: 'file', size, sha256: hash.digest('hex') };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A failed archive closes the entry and never drains it. `pipeline` would do, but doubles the cost of a small file. */
function drained(sink: Writable): Promise<void> {
  return new Promise((resolve) => {
    const resume = (): void => {
      sink.off('drain', resume).off('close', resume);
      resolve();
    };
    if (sink.destroyed) resolve();
    else sink.on('drain', resume).on('close', resume);
  });
}

export interface ArchiveEntry {
  /** Relative to the session's folder, and not to be trusted: an archive can come from anywhere. */
  path: string;
  /** Spelled out, so that the library's declarations need no types of `tar-stream`. */
  header: { type?: string | null; linkname?: string | null; size?: number; mode?: number; mtime?: Date };
  /** Reads the contents, handing each piece to `onChunk`, and gives the hash that a manifest would hold. */
  read(onChunk?: (chunk: Buffer) => void): Promise<string>;
}

/**
 * Each entry in turn; one that is not read before the next is asked for is skipped. With `earlierSize`,
 * only the entries added since the archive had that size.
 */
export async function* readArchive(file: string, earlierSize = 0): AsyncGenerator<ArchiveEntry> {
  const extract = tar.extract();
  const source = fs.createReadStream(file, { highWaterMark: CHUNK_BYTES, start: endOfEntries(earlierSize) });
  source.on('error', (error) => extract.destroy(error)).pipe(extract as unknown as Writable);
  try {
    for await (const stream of extract) {
      const { header } = stream;
      stream.on('error', () => {});
      yield {
        path: header.name.slice(header.name.indexOf('/') + 1),
        header,
        async read(onChunk) {
          const hash = createHash('sha256');
          for await (const chunk of stream as AsyncIterable<Buffer>) {
            hash.update(chunk);
            onChunk?.(chunk);
          }
          return header.type === 'symlink' ? sha256(header.linkname ?? '') : hash.digest('hex');
        },
      };
      stream.resume();
    }
  } finally {
    source.destroy();
  }
}
