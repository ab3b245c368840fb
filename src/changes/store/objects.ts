// File contents, as git blobs. A few are read and written here as loose objects, because starting git would
// cost an edit more than all the rest of its hook. Many at once go through git, and into a pack.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { type Forgotten, readForgotten } from '../../history/forgotten/markers.js';
import { ignoringErrors } from '../../lib/errors.js';
import { openUnnamed, writeAt } from '../../workspace/descriptors.js';
import { exists, ifPresent, statOf } from '../../workspace/files.js';
import { layoutAt } from '../../workspace/workspace.js';
import { blobOf, type Version } from '../rules/change.js';
import type { ReadVersion } from '../rules/content.js';
import { writeAtomically } from './files.js';
import { parseBatch, storeGit } from './git.js';
import type { ChangeRecord } from './location.js';

const MAX_LOOSE = 100;
/** A larger blob is always loose, so that the size limit can remove it without rewriting a pack. */
const MAX_PACKED_BYTES = 256 * 1024;
/** How many blobs `inTurn` reads with one run of git. */
const READ_AHEAD = 256;
/** The id of a file that was never read, being too large or unreadable, begins with this. */
const UNREAD = '0000000000000000';

export function blobId(bytes: Buffer, algorithm = 'sha1'): string {
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** An id for a file that is not read. It changes when `description` does. */
export function unreadId(description: string): string {
  return UNREAD + createHash('sha1').update(description).digest('hex').slice(UNREAD.length);
}

export function isUnread(version: Version): boolean {
  return blobOf(version).startsWith(UNREAD);
}

function mayBeStored(id: string): boolean {
  return /^[\da-f]{40}$/.test(id) && !isUnread(id);
}

/** By default zlib takes 16 KB, and even the shortest result keeps all of it alive. */
function chunkSizeFor(input: Buffer): number {
  return input.length + 512;
}

export function loosePath({ store }: ChangeRecord, id: string): string {
  return path.join(store, 'objects', id.slice(0, 2), id.slice(2));
}

/** Stores blobs, except those that hold a forgotten text. They are all safe once `finish` returns, and `close` must follow either way. */
export class BlobWriter {
  /** How many bytes it was given to store. */
  bytes = 0;
  private count = 0;
  private forgotten?: Forgotten;
  private stream?: { descriptor: number; length: number };

  constructor(private readonly record: ChangeRecord) {}

  /** Whether the blob is stored loose. A power cut can leave an empty file under the right name. */
  has(id: string): boolean {
    return Boolean(statOf(loosePath(this.record, id))?.size);
  }

  add(id: string, bytes: Buffer): void {
    const file = loosePath(this.record, id);
    const loose = ++this.count <= MAX_LOOSE || bytes.length > MAX_PACKED_BYTES;
    if (loose && this.has(id)) return;
    // A damaged marker must not stop the recording, and `doctor` reports it.
    this.forgotten ??= ignoringErrors(() => readForgotten(layoutAt(this.record.root)));
    if (this.forgotten?.isIn(() => bytes)) return;
    this.bytes += bytes.length;
    if (loose) {
      const object = Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]);
      writeAtomically(file, deflateSync(object, { level: 1, chunkSize: chunkSizeFor(bytes) }));
      return;
    }
    this.stream ??= { descriptor: openUnnamed(this.record.store), length: 0 };
    const command = Buffer.concat([Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]);
    writeAt(this.stream.descriptor, command, this.stream.length);
    this.stream.length += command.length;
  }

  finish(): void {
    if (!this.stream) return;
    storeGit(this.record, ['fast-import', '--quiet', '--depth=0'], { input: this.stream.descriptor });
    this.close();
  }

  close(): void {
    if (this.stream) fs.closeSync(this.stream.descriptor);
    this.stream = undefined;
  }
}

/** How many bytes each of these versions has, by its blob's id. One that is not stored is left out. */
export function blobSizes(record: ChangeRecord, versions: Version[]): Map<string, number> {
  const ids = [...new Set(versions.map(blobOf))].filter(mayBeStored);
  if (ids.length === 0) return new Map();
  const listed = storeGit(record, ['cat-file', '--batch-check', '--buffer'], {
    input: `${ids.join('\n')}\n`,
  }).toString();
  return new Map([...listed.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
}

/** Reads blobs, each once. Bytes that do not match their id count as not kept. */
export class BlobReader {
  private readonly known = new Map<string, Buffer | undefined>();

  constructor(private readonly record: ChangeRecord) {}

  readonly read: ReadVersion = (version) => {
    if (!this.known.has(blobOf(version))) this.load([version]);
    return this.known.get(blobOf(version));
  };

  /** Makes bytes readable that are not in the store. */
  remember(version: Version, bytes: Buffer): void {
    this.known.set(blobOf(version), bytes);
  }

  /** Reads ahead, so that all the packed ones cost one run of git. */
  load(versions: Version[]): void {
    const ids = [...new Set(versions.map(blobOf))].filter((id) => !this.known.has(id));
    for (const id of ids) this.known.set(id, this.readLoose(id));
    const packed = ids.filter((id) => mayBeStored(id) && !this.known.get(id));
    if (packed.length === 0) return;
    const input = `${packed.join('\n')}\n`;
    const objects = parseBatch(storeGit(this.record, ['cat-file', '--batch', '--buffer'], { input }));
    for (const [index, id] of packed.entries()) {
      const bytes = objects[index];
      if (bytes && blobId(bytes) === id) this.known.set(id, bytes);
    }
  }

  /** For going through many versions in this order, with few runs of git and without keeping them in memory. */
  inTurn(versions: Version[]): ReadVersion {
    const ids = versions.map(blobOf);
    let [ahead, start] = [new BlobReader(this.record), 0];
    return (version) => {
      const id = blobOf(version);
      const bytes = this.known.get(id) ?? ahead.known.get(id) ?? this.readLoose(id);
      if (bytes || ahead.known.has(id) || !mayBeStored(id)) return bytes;
      const place = ids.indexOf(id, start);
      if (place < 0) return this.read(version);
      [ahead, start] = [new BlobReader(this.record), place];
      ahead.load(
        ids.slice(start, start + READ_AHEAD).filter((next) => !exists(loosePath(this.record, next))),
      );
      return ahead.read(version);
    };
  }

  private readLoose(id: string): Buffer | undefined {
    const packed = mayBeStored(id) ? ifPresent(() => fs.readFileSync(loosePath(this.record, id))) : undefined;
    // The stream's own checksum catches damage.
    const object = packed && ignoringErrors(() => inflateSync(packed, { chunkSize: chunkSizeFor(packed) }));
    return object?.subarray(object.indexOf(0) + 1);
  }
}
