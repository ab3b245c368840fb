import path from 'node:path';
import { BOUNDS } from './bounds.js';
import type { ShellWorld } from './types.js';
import { isKnown, type Truth, UNKNOWN } from './unknown.js';

export type Kind = 'file' | 'directory';

export interface Entry {
  /** From where the walk began, with forward slashes; empty for the starting point. */
  relative: string;
  path: string;
  kind: Kind;
  depth: number;
}

/** What the line has done to one path, and to those under it. */
interface Trace {
  children: Map<string, Trace>;
  kind?: Kind;
  content?: string;
  /** Whatever the world has at or under this path is gone. */
  removed?: boolean;
}

/** Large, and never a place of the guard's. A walk that begins inside one still goes on. */
const NOT_ENTERED = new Set(['.git', 'node_modules']);

/** The file system as it would be at this point of the line: the world, under the changes so far. */
export class Disk {
  /** No program that the analysis does not know has run, so what seems missing is missing. */
  complete = true;
  private readonly root: Trace = { children: new Map() };
  private lookups = 0;

  constructor(private readonly world: ShellWorld) {}

  kindOf(file: string): Kind | undefined {
    const { trace, hidden } = this.find(file);
    return trace?.kind ?? (hidden || !isKnown(file) ? undefined : this.world.kindOf(file));
  }

  /** For a condition. The line's own changes may have been in a branch that does not run. */
  has(file: string, kind?: Kind): Truth {
    const { trace, hidden } = this.find(file);
    if (trace?.kind || hidden || !isKnown(file)) return undefined;
    const found = this.world.kindOf(file);
    if (found) return found === (kind ?? found);
    return this.complete ? false : undefined;
  }

  /** Undefined for a file that the line itself has changed. */
  ageOf(file: string): number | undefined {
    return this.find(file).trace ? undefined : this.world.ageOf?.(file);
  }

  /** Only what the line itself wrote is known. */
  contentOf(file: string): string {
    return this.find(file).trace?.content ?? UNKNOWN;
  }

  list(directory: string): string[] {
    const { trace, hidden } = this.find(directory);
    const names = new Set(hidden || !isKnown(directory) ? [] : this.world.list(directory));
    for (const [name, child] of trace?.children ?? []) {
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

  create(file: string, kind: Kind, content?: string): void {
    const traces = this.touch(file);
    for (const trace of traces) trace.kind = 'directory';
    Object.assign(traces.at(-1) ?? {}, { kind, content });
  }

  remove(file: string): void {
    const gone: Trace = { children: new Map(), kind: undefined, content: undefined, removed: true };
    Object.assign(this.touch(file).at(-1) ?? {}, gone);
  }

  private touch(file: string): Trace[] {
    let trace = this.root;
    return namesIn(file).map((name) => {
      const child = trace.children.get(name) ?? { children: new Map() };
      trace.children.set(name, child);
      trace = child;
      return child;
    });
  }

  private find(file: string): { trace?: Trace; hidden: boolean } {
    let trace: Trace | undefined = this.root;
    let hidden = false;
    for (const name of namesIn(file)) {
      trace = trace?.children.get(name);
      hidden ||= trace?.removed === true;
    }
    return { trace, hidden };
  }
}

function namesIn(file: string): string[] {
  return file.split(path.sep).filter(Boolean);
}
