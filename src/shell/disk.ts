import path from 'node:path';
import { BOUNDS } from './bounds.js';
import type { ShellWorld } from './types.js';
import { isKnown, type Tristate, UNKNOWN } from './unknown.js';

export type Kind = 'file' | 'directory';

export interface Entry {
  /** From where the walk began, with forward slashes; empty for the starting point. */
  relative: string;
  path: string;
  kind: Kind;
  depth: number;
}

/** What the line has done to one path, and to those under it. */
interface Overlay {
  children: Map<string, Overlay>;
  kind?: Kind;
  content?: string;
  /** The real files at or under this path count as deleted. */
  removed?: boolean;
}

/** Large folders that never hold the guard's files. They are walked only if the walk starts in one. */
const NOT_ENTERED = new Set(['.git', 'node_modules']);

/** The file system at this point of the command line: the real one, overlaid with the changes so far. */
export class Disk {
  /** True until an unknown program has run or an unknown path was changed. While it is true, a path that seems missing is certainly missing. */
  complete = true;
  private readonly root: Overlay = { children: new Map() };
  private lookups = 0;

  constructor(private readonly world: ShellWorld) {}

  kindOf(file: string): Kind | undefined {
    const { overlay, hidden } = this.find(file);
    return overlay?.kind ?? (hidden || !isKnown(file) ? undefined : this.world.kindOf(file));
  }

  /**
   * Answers a test such as `[ -f x ]`. Unknown for a path that the line changed, since that may have been in a
   * branch that does not run.
   */
  has(file: string, kind?: Kind): Tristate {
    const { overlay, hidden } = this.find(file);
    if (overlay?.kind || hidden || !isKnown(file)) return undefined;
    const found = this.world.kindOf(file);
    if (found) return found === (kind ?? found);
    return this.complete ? false : undefined;
  }

  /** Undefined for a file that the line itself has changed. */
  ageOf(file: string): number | undefined {
    return this.find(file).overlay ? undefined : this.world.ageOf?.(file);
  }

  /** Only what the line itself wrote is known. */
  contentOf(file: string): string {
    return this.find(file).overlay?.content ?? UNKNOWN;
  }

  list(directory: string): string[] {
    const { overlay, hidden } = this.find(directory);
    const names = new Set(hidden || !isKnown(directory) ? [] : this.world.list(directory));
    for (const [name, child] of overlay?.children ?? []) {
      if (child.kind) names.add(name);
      else if (child.removed) names.delete(name);
    }
    this.lookups += 1 + names.size / 10;
    return [...names].sort();
  }

  get mayWalk(): boolean {
    return this.lookups < BOUNDS.lookups;
  }

  /** Breadth first, so that the limit cuts off the depths of a large project and not its `sessions/`. */
  walk(start: string, limit: number, visit: (entry: Entry) => 'prune' | undefined): void {
    const queue = [{ relative: '', path: start, depth: 0 }];
    for (const place of queue) {
      this.lookups++;
      const kind = this.kindOf(place.path);
      if (!kind || visit({ ...place, kind }) === 'prune' || kind === 'file') continue;
      if (place.depth > 0 && NOT_ENTERED.has(path.basename(place.path))) continue;
      if (queue.length >= limit || !this.mayWalk) continue;
      for (const name of this.list(place.path).slice(0, limit - queue.length)) {
        const relative = place.relative ? `${place.relative}/${name}` : name;
        queue.push({ relative, path: path.join(place.path, name), depth: place.depth + 1 });
      }
    }
  }

  /** The entries at or under `start` that pass `test`, without those inside one that does. */
  topmost(start: string, test: (entry: Entry) => boolean): Entry[] {
    const found: Entry[] = [];
    this.walk(start, BOUNDS.walk, (entry) => {
      if (!test(entry)) return undefined;
      found.push(entry);
      return 'prune';
    });
    return found;
  }

  create(file: string, kind: Kind, content?: string): void {
    const overlays = this.touch(file);
    for (const overlay of overlays) overlay.kind = 'directory';
    Object.assign(overlays.at(-1) ?? {}, { kind, content });
  }

  remove(file: string): void {
    const gone: Overlay = { children: new Map(), kind: undefined, content: undefined, removed: true };
    Object.assign(this.touch(file).at(-1) ?? {}, gone);
  }

  private touch(file: string): Overlay[] {
    let overlay = this.root;
    return namesIn(file).map((name) => {
      const child = overlay.children.get(name) ?? { children: new Map() };
      overlay.children.set(name, child);
      overlay = child;
      return child;
    });
  }

  private find(file: string): { overlay?: Overlay; hidden: boolean } {
    let overlay: Overlay | undefined = this.root;
    let hidden = false;
    for (const name of namesIn(file)) {
      overlay = overlay?.children.get(name);
      hidden ||= overlay?.removed === true;
    }
    return { overlay, hidden };
  }
}

function namesIn(file: string): string[] {
  return file.split(path.sep).filter(Boolean);
}
