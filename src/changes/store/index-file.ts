// Git's index format, version 2 (gitformat-index). The record writes it itself, so that an edit starts no process
// and `git ls-files` can still say what differs from it.
import type fs from 'node:fs';
import { blobOf, FILE_MODE, isLink, LINK_MODE, modeOf, type Version, versionOf } from '../rules/change.js';
import { decodeName, encodeName } from './names.js';
import { isUnread } from './objects.js';

/** One file's entry, in the bytes that the index holds. */
export type IndexEntry = Buffer;

/** New entries by name. Undefined removes the name. */
export type IndexUpdates = ReadonlyMap<string, IndexEntry | undefined>;

const SIGNATURE = Buffer.from('DIRC\0\0\0\x02', 'latin1');
const [HEADER, CHECKSUM] = [12, 20];
/** Offsets in an entry. Git ignores the device field, so it holds the full permissions and the flags below. */
const AT = { ctime: 0, mtime: 8, device: 16, inode: 20, mode: 24, size: 36, id: 40, flags: 60, name: 62 };
const LONG_NAME = 0xfff;
const GITLINK_MODE = 0o160000;

// A file can change again within one tick of its clock, and then its times do not show it.
/** The entry was made long enough after the file's last change for times in nanoseconds to be trusted. */
const TIMES_TRUSTED = 1 << 16;
const TICK_MS = 20;
/**
 * Git compares times in whole seconds. A file changed within `GIT_TICK_MS` has its size stored as 0, which forces git
 * to read it.
 */
const SIZE_CLEARED = 1 << 17;
const GIT_TICK_MS = 2000;

export class IndexFile {
  static readonly EMPTY = new IndexFile(Buffer.alloc(0), Uint32Array.of(HEADER));

  /** `offsets` says where each entry begins, and lastly where they end. */
  private constructor(
    private readonly bytes: Buffer,
    private readonly offsets: Uint32Array,
  ) {}

  /** Undefined unless the entries fill the file exactly. */
  static parse(bytes: Buffer): IndexFile | undefined {
    if (bytes.length < HEADER + CHECKSUM || !bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE))
      return undefined;
    const [count, end] = [bytes.readUInt32BE(SIGNATURE.length), bytes.length - CHECKSUM];
    if (count * AT.name > end) return undefined;
    const offsets = new Uint32Array(count + 1);
    let at = HEADER;
    for (let index = 0; index < count; index++) {
      if (at + AT.name > end) return undefined;
      offsets[index] = at;
      const short = bytes.readUInt16BE(at + AT.flags) & LONG_NAME;
      const length = short < LONG_NAME ? short : bytes.indexOf(0, at + AT.name) - at - AT.name;
      if (length <= 0) return undefined;
      at += paddedSize(length);
    }
    offsets[count] = at;
    return at === end ? new IndexFile(bytes, offsets) : undefined;
  }

  get(name: string): IndexEntry | undefined {
    const wanted = encodeName(name);
    const index = this.search(wanted);
    return this.isAt(index, wanted) ? this.entryAt(index) : undefined;
  }

  /** The names that begin with `prefix`, in order. */
  *names(prefix: string): Generator<string> {
    for (let index = this.search(encodeName(prefix)); index < this.count; index++) {
      const name = decodeName(this.nameAt(index));
      if (!name.startsWith(prefix)) return;
      yield name;
    }
  }

  /** The files whose size was cleared, and which are now old enough for git to trust their times again. */
  dueForRefresh(now: number): string[] {
    const names: string[] = [];
    for (let index = 0; index < this.count; index++) {
      const at = this.offsets[index] as number;
      const cleared = this.bytes.readUInt32BE(at + AT.device) & SIZE_CLEARED;
      if (cleared && now - this.bytes.readUInt32BE(at + AT.ctime) * 1000 > GIT_TICK_MS + 1000)
        names.push(decodeName(this.nameAt(index)));
    }
    return names;
  }

  *namesLargerThan(size: number): Generator<string> {
    for (let index = 0; index < this.count; index++)
      if (this.bytes.readUInt32BE((this.offsets[index] as number) + AT.size) > size)
        yield decodeName(this.nameAt(index));
  }

  /** What `with` was given in place of the checksum, in hex. */
  get generation(): string {
    return this.bytes.toString('hex', Math.max(0, this.bytes.length - CHECKSUM));
  }

  /** The bytes of the index after these updates. Only `git fsck` reads the checksum, so a generation takes its place. */
  with(updates: IndexUpdates, generation = ''): Buffer {
    const sorted = [...updates].map(([name, entry]) => ({ name: encodeName(name), entry }));
    sorted.sort((a, b) => Buffer.compare(a.name, b.name));
    const head = Buffer.concat([SIGNATURE], HEADER);
    const parts: Buffer[] = [head];
    let [next, count] = [0, this.count];
    for (const { name, entry } of sorted) {
      const index = this.search(name);
      const replaces = this.isAt(index, name);
      if (index > next) parts.push(this.bytes.subarray(this.offsets[next], this.offsets[index]));
      if (entry) parts.push(entry);
      next = replaces ? index + 1 : index;
      count += Number(Boolean(entry)) - Number(replaces);
    }
    parts.push(this.bytes.subarray(this.offsets[next], this.offsets.at(-1)));
    head.writeUInt32BE(count, SIGNATURE.length);
    return Buffer.concat([...parts, Buffer.concat([Buffer.from(generation, 'hex')], CHECKSUM)]);
  }

  private get count(): number {
    return this.offsets.length - 1;
  }

  private entryAt(index: number): IndexEntry {
    return this.bytes.subarray(this.offsets[index], this.offsets[index + 1]);
  }

  private nameAt(index: number): Buffer {
    const start = (this.offsets[index] as number) + AT.name;
    return this.bytes.subarray(start, this.bytes.indexOf(0, start));
  }

  private isAt(index: number, name: Buffer): boolean {
    return index < this.count && this.nameAt(index).equals(name);
  }

  /** The index of the first entry whose name is not before `name`. */
  private search(name: Buffer): number {
    let [from, to] = [0, this.count];
    while (from < to) {
      const middle = (from + to) >>> 1;
      if (Buffer.compare(this.nameAt(middle), name) < 0) from = middle + 1;
      else to = middle;
    }
    return from;
  }
}

/** `stats` are the file's from just before its bytes were read, and `seenAt` is when they were taken. */
export function fileEntry(name: string, version: Version, stats: fs.BigIntStats, seenAt: number): IndexEntry {
  const entry = blankEntry(name);
  const age = seenAt - Number(stats.ctimeMs);
  const wholeSeconds = stats.ctimeNs % 1_000_000_000n === 0n;
  const trusted = age > (wholeSeconds ? GIT_TICK_MS : TICK_MS);
  const cleared = age <= GIT_TICK_MS && !isUnread(version);
  const mode = modeOf(version);
  const words = [
    ...[stats.ctimeNs, stats.mtimeNs].flatMap((time) => [
      low(time / 1_000_000_000n),
      low(time % 1_000_000_000n),
    ]),
    (mode & 0o777) | (trusted ? TIMES_TRUSTED : 0) | (cleared ? SIZE_CLEARED : 0),
    low(stats.ino),
    isLink(version) ? LINK_MODE : FILE_MODE | (mode & 0o100 ? 0o755 : 0o644),
    low(stats.uid),
    low(stats.gid),
    cleared ? 0 : low(stats.size),
  ];
  for (const [index, word] of words.entries()) entry.writeUInt32BE(word, index * 4);
  entry.write(blobOf(version), AT.id, 'hex');
  return entry;
}

/** An entry that has only a name and a kind. Git matches a submodule's entry against ignore rules as a folder. */
export function namedEntry(name: string, isFolder: boolean): IndexEntry {
  const entry = blankEntry(name);
  entry.writeUInt32BE(isFolder ? GITLINK_MODE : FILE_MODE | 0o644, AT.mode);
  return entry;
}

export function versionIn(entry: IndexEntry): Version {
  const permissions = entry.readUInt32BE(AT.device) & 0o777;
  const mode = entry.readUInt32BE(AT.mode) === LINK_MODE ? LINK_MODE : FILE_MODE | permissions;
  return versionOf(mode, entry.toString('hex', AT.id, AT.flags));
}

/** Whether the file's times prove that it still has the entry's version. */
export function isCurrent(entry: IndexEntry, stats: fs.BigIntStats): boolean {
  const time = (field: number): bigint =>
    BigInt(entry.readUInt32BE(field)) * 1_000_000_000n + BigInt(entry.readUInt32BE(field + 4));
  return (
    Boolean(entry.readUInt32BE(AT.device) & TIMES_TRUSTED) &&
    time(AT.ctime) === stats.ctimeNs &&
    time(AT.mtime) === stats.mtimeNs &&
    entry.readUInt32BE(AT.inode) === low(stats.ino)
  );
}

function blankEntry(name: string): IndexEntry {
  const bytes = encodeName(name);
  const entry = Buffer.allocUnsafe(paddedSize(bytes.length)).fill(0);
  entry.writeUInt16BE(Math.min(bytes.length, LONG_NAME), AT.flags);
  bytes.copy(entry, AT.name);
  return entry;
}

function paddedSize(nameLength: number): number {
  return (AT.name + nameLength + 8) & ~7;
}

function low(value: bigint): number {
  return Number(BigInt.asUintN(32, value));
}
