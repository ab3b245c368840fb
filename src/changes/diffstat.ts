// Counts added and removed lines as git does, so that every figure agrees with `diff` and `git diff`.
import fs from 'node:fs';
import path from 'node:path';
import { runGit } from '../workspace/git.js';
import { latestWithinBudget, type NetChange, netByAgent } from './net.js';
import type { FileEntry } from './rules/change.js';
import { isBinary, type ReadVersion } from './rules/content.js';
import { type FileHistory, versionsIn } from './rules/file-history.js';
import type { ChangeRecord } from './store/location.js';
import { BlobReader } from './store/objects.js';
import { withTemporaryFolder } from './store/temporary.js';

export interface LineCounts {
  added: number;
  removed: number;
}

export interface Diffstat {
  /** Undefined for the changes that are `shared` or `outside`. */
  agent?: string;
  files: { path: string; added: number; removed: number }[];
  /** How many more files it changed, which are past the limit on what is counted or whose bytes were not kept. */
  uncountedFiles?: number;
}

/** Net lines added and removed, by file and by the agent under which `netOf` puts them. */
export function diffstat(record: ChangeRecord, histories: FileHistory[], netOf = netByAgent): Diffstat[] {
  const [blobs, counter] = [new BlobReader(record), new LineCounter(record)];
  const withinBudget = latestWithinBudget(record, histories);
  blobs.load([...withinBudget].flatMap(versionsIn));
  // One path can have several histories: in other worktrees, and on other branches.
  const agents = new Map<string | undefined, Map<string, (LineCounts | undefined)[]>>();
  const add = (agent: string | undefined, { path: name }: NetChange, lines: LineCounts | undefined): void => {
    const files = agents.get(agent) ?? new Map();
    agents.set(agent, files.set(name, [...(files.get(name) ?? []), lines]));
  };
  for (const history of histories) {
    const reader = withinBudget.has(history) ? blobs : undefined;
    for (const [agent, net] of netOf(history, reader))
      add(agent, net, reader && counter.request(net, reader.read));
  }
  counter.count();
  return [...agents].map(([agent, parts]) => {
    const files = [...parts].flatMap(([name, lines]) => {
      const sum = sumOf(lines);
      return sum ? { path: name, ...sum } : [];
    });
    return { agent, files, ...(files.length < parts.size && { uncountedFiles: parts.size - files.length }) };
  });
}

/** Undefined if any part is, since the rest would pass for the whole. */
export function sumOf(parts: (LineCounts | undefined)[]): LineCounts | undefined {
  const sum = { added: 0, removed: 0 };
  for (const lines of parts) {
    if (!lines) return undefined;
    sum.added += lines.added;
    sum.removed += lines.removed;
  }
  return sum;
}

/** Counts for many pairs of versions with at most one run of git. */
export class LineCounter {
  private readonly known = new Map<string, LineCounts>();
  private readonly forGit: { old: Buffer; fresh: Buffer; counts: LineCounts }[] = [];

  constructor(private readonly record: ChangeRecord) {}

  /** The counts are final once `count` has run. Undefined if the bytes of a side were not kept. */
  request({ before, after }: Pick<FileEntry, 'before' | 'after'>, read: ReadVersion): LineCounts | undefined {
    const key = `${before} ${after}`;
    if (this.known.has(key)) return this.known.get(key);
    const [old, fresh] = [before, after].map((version) => (version ? read(version) : Buffer.alloc(0)));
    if (!old || !fresh) return undefined;
    const counts = this.between(old, fresh);
    this.known.set(key, counts);
    return counts;
  }

  /** The same for bytes that are at hand. */
  between(old: Buffer, fresh: Buffer): LineCounts {
    const evident = evidentCounts(old, fresh);
    const counts = evident ?? { added: 0, removed: 0 };
    if (!evident) this.forGit.push({ old, fresh, counts });
    return counts;
  }

  count(): void {
    const [pairs, { env }] = [this.forGit.splice(0), this.record];
    if (pairs.length === 0) return;
    withTemporaryFolder(env, (cwd) => {
      for (const side of ['old', 'fresh'] as const) {
        fs.mkdirSync(path.join(cwd, side));
        for (const [index, pair] of pairs.entries()) fs.writeFileSync(`${cwd}/${side}/${index}`, pair[side]);
      }
      const options = ['--no-index', '--numstat', '-z', '--no-renames', '--diff-algorithm=myers'];
      const output = runGit(['diff', ...options, 'old', 'fresh'], { cwd, env, mayExitWith: 1 }).toString();
      for (const [, added, removed, index] of output.matchAll(/(\d+)\t(\d+)\t\0?[a-z]+\/(\d+)/g))
        Object.assign(pairs[Number(index)]?.counts ?? {}, { added: Number(added), removed: Number(removed) });
    });
  }
}

/** Most edits replace one block by lines that are all new. Git can count that in only one way, so it is not asked. */
function evidentCounts(old: Buffer, fresh: Buffer): LineCounts | undefined {
  if (isBinary(old) || isBinary(fresh)) return { added: 0, removed: 0 };
  const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [removed, added] = [linesOf(old), linesOf(fresh)];
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
    removed.pop();
    added.pop();
  }
  let start = 0;
  while (start < removed.length && removed[start] === added[start]) start++;
  const gone = new Set(removed.slice(start));
  if (added.slice(start).some((line) => gone.has(line))) return undefined;
  return { added: added.length - start, removed: removed.length - start };
}
