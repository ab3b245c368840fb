// The last recorded version of every file in a checkout, kept as a git index (version 2, as in git's
// gitformat-index) so that `git ls-files` can say what differs from it. It is written here and not by git:
// an edit then starts no process, and the shim's next look still finds nothing new.
import fs from 'node:fs';
import path from 'node:path';
import { ifPresent } from '../../workspace/files.js';
import { blobOf, FILE_MODE, isLink, LINK_MODE, modeOf, type Version, versionOf } from '../rules/change.js';
import type { ChangeRecord } from './location.js';
import { decodeName, encodeName } from './names.js';
import { isUnread } from './objects.js';

export interface SnapshotEntry {
  version: Version;
  /** The file's, from just before its bytes were read. */
  stats: fs.BigIntStats;
  /** When those were taken. */
  seenAt: number;
}

const SIGNATURE = Buffer.from('DIRC\0\0\0\x02', 'latin1');
const [HEADER, CHECKSUM] = [12, 20];
/** Offsets in an entry. Git ignores the device field, so it holds the full permissions and the flags below. */
const AT = {
  ctime: 0,
  mtime: 8,
  device: 16,
  inode: 20,
  mode: 24,
  uid: 28,
  gid: 32,
  size: 36,
  id: 40,
  flags: 60,
  name: 62,
};
const LONG_NAME = 0xfff;

// A file can change again within one tick of its clock, and then its times do not show it.
/** The entry was made long enough after the file's last change for times in nanoseconds to be trusted. */
const TIMES_TRUSTED = 1 << 16;
const TICK_MS = 20;
/** Git compares whole seconds. The size of a file newer than this is stored as 0, which makes git read it. */
const SIZE_CLEARED = 1 << 17;
const GIT_TICK_MS = 2000;

export function snapshotFile({ local }: ChangeRecord): string {
  return path.join(local, 'index');
}

/** A hook reads the index before it takes the lock and again after, and nearly always finds the same bytes. */
let lastParsed: { bytes: Buffer; offsets: number[] | undefined } | undefined;

export class Snapshot {
  /** Where each entry begins, and lastly where they end. */
  private readonly offsets: number[];
  private readonly bytes: Buffer;
  /** There was no index, or a damaged one. */
  readonly isNew: boolean;

  constructor(record: ChangeRecord) {
    this.bytes = ifPresent(() => fs.readFileSync(snapshotFile(record))) ?? Buffer.alloc(0);
    if (!lastParsed?.bytes.equals(this.bytes))
      lastParsed = { bytes: this.bytes, offsets: entryOffsets(this.bytes) };
    const { offsets } = lastParsed;
    this.isNew = !offsets;
    this.offsets = offsets ?? [HEADER];
  }

  version(name: string): Version | undefined {
    const at = this.find(name);
    return at === undefined ? undefined : this.versionAt(at);
  }

  /** Whether the file's times prove that it still has its recorded version. */
  isCurrent(name: string, stats: fs.BigIntStats): boolean {
    const at = this.find(name);
    if (at === undefined || !(this.word(at + AT.device) & TIMES_TRUSTED)) return false;
    const time = (field: number): bigint =>
      BigInt(this.word(at + field)) * 1_000_000_000n + BigInt(this.word(at + field + 4));
    return (
      time(AT.ctime) === stats.ctimeNs &&
      time(AT.mtime) === stats.mtimeNs &&
      this.word(at + AT.inode) === low(stats.ino)
    );
  }

  /** The names at or under a path; all for the empty one. */
  namesUnder(folder: string): string[] {
    const names = folder !== '' && this.find(folder) !== undefined ? [folder] : [];
    const prefix = folder === '' ? '' : `${folder}/`;
    for (let index = this.search(encodeName(prefix)); index < this.count; index++) {
      const name = decodeName(this.nameAt(index));
      if (!name.startsWith(prefix)) break;
      names.push(name);
    }
    return names;
  }

  /** The files that git still reads at every look, though they are by now old enough for it to trust their times. */
  dueForRefresh(now: number): string[] {
    const names: string[] = [];
    for (let index = 0; index < this.count; index++) {
      const at = this.offsets[index] as number;
      const cleared = this.word(at + AT.device) & SIZE_CLEARED;
      if (cleared && now - this.word(at + AT.ctime) * 1000 > GIT_TICK_MS + 1000)
        names.push(decodeName(this.nameAt(index)));
    }
    return names;
  }

  versions(): Version[] {
    return this.offsets.slice(0, -1).map((at) => this.versionAt(at));
  }

  /** The bytes of the index after these updates. Undefined removes a name. */
  with(updates: ReadonlyMap<string, SnapshotEntry | undefined>): Buffer {
    const sorted = [...updates].map(([name, entry]) => ({ name: encodeName(name), entry }));
    sorted.sort((a, b) => Buffer.compare(a.name, b.name));
    const head = Buffer.concat([SIGNATURE], HEADER);
    const parts: Buffer[] = [head];
    let [next, count] = [0, this.count];
    for (const { name, entry } of sorted) {
      const index = this.search(name);
      const replaces = index < this.count && this.nameAt(index).equals(name);
      if (index > next) parts.push(this.bytes.subarray(this.offsets[next], this.offsets[index]));
      if (entry) parts.push(encodeEntry(name, entry));
      next = replaces ? index + 1 : index;
      count += Number(Boolean(entry)) - Number(replaces);
    }
    parts.push(this.bytes.subarray(this.offsets[next], this.offsets.at(-1)));
    head.writeUInt32BE(count, SIGNATURE.length);
    // Zeros stand for no checksum, as under git's `index.skipHash`. Only `git fsck` ever reads it.
    return Buffer.concat([...parts, Buffer.alloc(CHECKSUM)]);
  }

  private get count(): number {
    return this.offsets.length - 1;
  }

  private word(at: number): number {
    return this.bytes.readUInt32BE(at);
  }

  private versionAt(at: number): Version {
    const mode =
      this.word(at + AT.mode) === LINK_MODE ? LINK_MODE : FILE_MODE | (this.word(at + AT.device) & 0o777);
    return versionOf(mode, this.bytes.toString('hex', at + AT.id, at + AT.flags));
  }

  private nameAt(index: number): Buffer {
    const start = (this.offsets[index] as number) + AT.name;
    return this.bytes.subarray(start, this.bytes.indexOf(0, start));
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

  private find(name: string): number | undefined {
    const wanted = encodeName(name);
    const index = this.search(wanted);
    return index < this.count && this.nameAt(index).equals(wanted) ? this.offsets[index] : undefined;
  }
}

/** Undefined unless the entries fill the file exactly. */
function entryOffsets(bytes: Buffer): number[] | undefined {
  if (bytes.length < HEADER + CHECKSUM || !bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE))
    return undefined;
  const end = bytes.length - CHECKSUM;
  const offsets = [HEADER];
  let at = HEADER;
  while (at < end) {
    const short =
      (((bytes[at + AT.flags] as number) << 8) | (bytes[at + AT.flags + 1] as number)) & LONG_NAME;
    const length = short < LONG_NAME ? short : bytes.indexOf(0, at + AT.name) - at - AT.name;
    if (length <= 0) return undefined;
    at += (AT.name + length + 8) & ~7;
    offsets.push(at);
  }
  return at === end && offsets.length - 1 === bytes.readUInt32BE(SIGNATURE.length) ? offsets : undefined;
}

function low(value: bigint): number {
  return Number(BigInt.asUintN(32, value));
}

function encodeEntry(name: Buffer, { version, stats, seenAt }: SnapshotEntry): Buffer {
  const entry = Buffer.alloc((AT.name + name.length + 8) & ~7);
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
  entry.writeUInt16BE(Math.min(name.length, LONG_NAME), AT.flags);
  name.copy(entry, AT.name);
  return entry;
}
