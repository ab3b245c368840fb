// In a long-lived process on Linux, inotify says which names in a checkout have changed, which spares a git listing
// around each command. Other systems do not deliver events in order, and a network file system may deliver none.
import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, ignoringErrors } from '../../lib/errors.js';
import { isMissing, removeFile, statOf, uniqueToken } from '../../workspace/files.js';
import type { ChangeRecord } from '../store/location.js';
import { decodeName, fileAt } from '../store/names.js';

/** The `statfs` types of ext2 to ext4, XFS, Btrfs, tmpfs, F2FS, ZFS, overlayfs and bcachefs. */
const LOCAL_FILE_SYSTEMS = [
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x2fc12fc1, 0x794c7630, 0xca451a4e,
];
const MAX_CHECKOUTS = 8;
/** Over all checkouts. A watch costs about 1.5 KB here, and the user's editor needs its share of the kernel's. */
const MAX_WATCHES = 30_000;
/** Past this many changed names, a listing is the cheaper way to find them. */
const MAX_NAMES = 20_000;
const MARKER_WAIT_MS = 500;

/** All watchers of a process share one queue in the kernel. */
class Queue {
  readonly watchers = new Map<string, Watcher>();
  /** How many more folders may be watched. */
  freeWatches = Math.min(MAX_WATCHES, kernelLimit('max_user_watches') / 2);
  private readonly capacity = kernelLimit('max_queued_events');
  private burst = 0;

  /**
   * Node does not report that the queue has overflowed. It does empty the queue in one go, so an overflow shows as a
   * burst of as many events as the queue holds. Half of that counts, since Node also drops those of closed watches.
   */
  countEvent(): void {
    if (this.burst++ === 0)
      setImmediate(() => {
        this.burst = 0;
      });
    if (this.burst > this.capacity / 2) for (const watcher of this.watchers.values()) watcher.distrust();
  }
}

function kernelLimit(name: string): number {
  return Number(ignoringErrors(() => fs.readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8')) ?? 0);
}

let queue: Queue | undefined;

/** Makes this process watch each checkout that it scans, until `close`. It keeps no process alive. */
export function enableWatchers(): { close(): void } {
  if (process.platform === 'linux') queue ??= new Queue();
  return {
    close() {
      for (const watcher of queue?.watchers.values() ?? []) watcher.close();
      queue = undefined;
    },
  };
}

/** The checkout's watcher, once it has had every event up to now. Undefined where nothing can be watched. */
export async function caughtUpWatcher(record: ChangeRecord): Promise<Watcher | undefined> {
  if (!queue) return undefined;
  const { watchers } = queue;
  let watcher = watchers.get(record.local);
  if (!watcher?.isStillFor(record)) {
    watcher?.close();
    watcher = new Watcher(record, queue);
  }
  watchers.delete(record.local);
  watchers.set(record.local, watcher);
  for (const [local, oldest] of [...watchers].slice(0, -MAX_CHECKOUTS)) {
    oldest.close();
    watchers.delete(local);
  }
  if (watcher.isOpen) await watcher.catchUp();
  return watcher.isOpen ? watcher : undefined;
}

export class Watcher {
  /** The names that have had an event since the last scan. */
  readonly changed = new Set<string>();
  /** Names that git has said are ignored under the present rules. */
  readonly ignored = new Set<string>();
  /** The agents that have run commands since the last listing. */
  readonly agents = new Set<string>();
  /** A stamp of the ignore rules at the last listing, if no event has been missed since. Otherwise undefined. */
  rules: string | undefined;
  isOpen = true;

  /** Each watched folder, with the names of its watched subfolders. */
  private readonly folders = new Map<string, { handle: fs.FSWatcher; children: Set<string> }>();
  private readonly markers = new Map<string, () => void>();
  private readonly markerFolder: string;
  private readonly markerWatch: fs.FSWatcher | undefined;
  private readonly identity: string;

  constructor(
    private readonly record: ChangeRecord,
    private readonly queue: Queue,
  ) {
    this.markerFolder = path.join(record.local, 'markers');
    fs.mkdirSync(this.markerFolder, { recursive: true });
    this.identity = this.identityOf(record);
    this.markerWatch = this.open(this.markerFolder, (name) => this.markers.get(name)?.());
    if (!this.markerWatch) this.close();
  }

  /** False once the checkout or its store has been moved, or deleted and made again. */
  isStillFor(record: ChangeRecord): boolean {
    return this.identity === this.identityOf(record);
  }

  /** Events arrive in order, so once that of a file written now has come, all earlier ones have. */
  async catchUp(): Promise<void> {
    const marker = uniqueToken();
    const file = path.join(this.markerFolder, marker);
    fs.closeSync(fs.openSync(file, 'wx'));
    removeFile(file);
    await new Promise<void>((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.markers.delete(marker);
        // Go on only after the rest of this burst of events.
        setImmediate(resolve);
      };
      const timer = setTimeout(() => {
        this.distrust();
        finish();
      }, MARKER_WAIT_MS);
      this.markers.set(marker, finish);
    });
  }

  distrust(): void {
    this.rules = undefined;
    this.changed.clear();
  }

  isWatching(folder: string): boolean {
    return this.folders.has(folder);
  }

  isWatchingFolderOf(name: string): boolean {
    return this.folders.has(parentOf(name));
  }

  /** Starts to watch a folder, or whatever folder now has its name. False if that is gone or cannot be watched. */
  watch(folder: string): boolean {
    const prefix = folder === '' ? '' : `${folder}/`;
    const handle = this.open(fileAt(this.record.checkout, folder), (name) => {
      if (this.changed.add(prefix + name).size > MAX_NAMES) this.distrust();
    });
    if (!handle) return false;
    // Closed only now, so that the kernel keeps one watch for both.
    const old = this.folders.get(folder);
    if (old) this.release(old.handle);
    this.folders.set(folder, { handle, children: old?.children ?? new Set() });
    if (folder !== '') this.folders.get(parentOf(folder))?.children.add(folder);
    return true;
  }

  /** Stops watching a folder and all under it, except those in `kept`. */
  unwatch(folder: string, kept?: ReadonlySet<string>): void {
    const watched = this.folders.get(folder);
    if (!watched) return;
    for (const child of watched.children) this.unwatch(child, kept);
    if (kept?.has(folder)) return;
    this.release(watched.handle);
    // The kernel confirms the end of a watch with an event, which Node does not pass on.
    this.queue.countEvent();
    this.folders.delete(folder);
    this.folders.get(parentOf(folder))?.children.delete(folder);
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.distrust();
    this.unwatch('');
    if (this.markerWatch) this.release(this.markerWatch);
  }

  /** If a folder is there but cannot be watched, the watcher closes, and the checkout is listed from then on. */
  private open(folder: string | Buffer, onEvent: (name: string) => void): fs.FSWatcher | undefined {
    try {
      if (
        this.isOpen &&
        this.queue.freeWatches >= 1 &&
        LOCAL_FILE_SYSTEMS.includes(fs.statfsSync(folder).type)
      ) {
        const handle = fs.watch(folder, { persistent: false, encoding: 'buffer' }, (_, name) => {
          this.queue.countEvent();
          if (name) onEvent(decodeName(name));
        });
        this.queue.freeWatches--;
        return handle.on('error', () => this.distrust());
      }
    } catch (error) {
      // Git cannot list a folder that may not be read either, and a `chmod` raises an event in its parent.
      if (isMissing(error) || errnoOf(error) === 'EACCES') return undefined;
    }
    this.close();
    return undefined;
  }

  private release(handle: fs.FSWatcher): void {
    handle.close();
    this.queue.freeWatches++;
  }

  private identityOf({ checkout }: ChangeRecord): string {
    const stats = [checkout, this.markerFolder].map(statOf);
    return `${checkout} ${stats.map((found) => `${found?.dev} ${found?.ino} ${found?.birthtimeMs}`)}`;
  }
}

function parentOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf('/')));
}
