// Turns a plan into an index of its own, and describes it: what `diff` shows and what `commit` commits.
import fs from 'node:fs';
import path from 'node:path';
import { shortName } from '../../agents/identity.js';
import { isUnder } from '../../lib/relative-paths.js';
import { named } from '../../lib/text.js';
import { LineCounter, type LineCounts } from '../diffstat.js';
import { fitAsArguments, splitNames } from '../store/names.js';
import { entriesOf, type Plan, type PlannedFile } from './plan.js';
import type { ProjectGit } from './project-git.js';

export interface DiffFile {
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Only for a renamed file. */
  from?: string;
  /** Lines. Both are 0 for a binary file. */
  added: number;
  removed: number;
  agents: string[];
  /** Only in everybody's diff, for a file that a person or a script has also changed. */
  outside?: true;
}

export interface CommitConflict {
  path: string;
  /** `depends`: on uncommitted work that is not chosen. `in-the-way`: the commit has something else under its name. */
  reason: 'depends' | 'in-the-way' | 'not-kept';
  /** Who must commit first, and for which change. Null for the person, and where that is not known. */
  agent: string | null;
  change: string | null;
}

export interface Draft {
  /** The index file. It has the plan's commit and every file that is not in conflict. */
  index: string;
  /** The plan's commit. Undefined on an unborn branch. */
  parent?: string;
  /** That commit, or else the empty tree. */
  base: string;
  /** If there are any, the index has only these paths. */
  scope: string[];
  files: PlannedFile[];
  conflicts: CommitConflict[];
}

const KINDS: Record<string, DiffFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** A commit needs the `whole` index. Reading all of a large tree would be a good part of what a diff costs. */
export function draftOf(git: ProjectGit, plan: Plan, { whole = false } = {}): Draft {
  const index = path.join(git.scratch, 'draft-index');
  const base = plan.head ?? git.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' });
  const conflicts = conflictsByFile(git, plan);
  const files = plan.files.filter((file) => !conflicts.has(file));
  const names = files.flatMap((file) => [file.base?.path ?? [], file.result?.path ?? []].flat());
  const scope = !whole && fitAsArguments(names) ? names : [];
  if (files.length > 0) {
    // A git that was killed leaves its lock.
    for (const file of [index, `${index}.lock`]) fs.rmSync(file, { force: true });
    if (scope.length === 0) git.run(['read-tree', base], { index });
    git.updateIndex(index, entriesOf(git, files), base.length);
  }
  return { index, parent: plan.head, base, scope, files, conflicts: [...conflicts.values()].flat() };
}

/** The files that cannot be committed as planned, each with one conflict for every agent in its way. It runs no git. */
export function conflictsByFile(git: ProjectGit, plan: Plan): Map<PlannedFile, CommitConflict[]> {
  const vacated = new Set(plan.files.map((file) => file.base?.path));
  const staying = [...plan.committed].flatMap(([name, entry]) => (entry && !vacated.has(name) ? name : []));
  const conflicts = new Map<PlannedFile, CommitConflict[]>();
  for (const file of plan.files) {
    const arriving = file.result?.path === file.base?.path ? undefined : file.result?.path;
    const isBlocked = arriving && staying.some((name) => isUnder(name, arriving) || isUnder(arriving, name));
    const reason = file.conflict?.reason ?? (isBlocked && 'in-the-way');
    if (!reason) continue;
    const rivals = file.conflict?.rivals.length ? file.conflict.rivals : [undefined];
    const name = inCheckout(git, file.names[0] ?? '');
    const byAgent = new Map(rivals.map((rival) => [rival?.agent ?? null, rival?.id ?? null]));
    conflicts.set(
      file,
      [...byAgent].map(([agent, change]) => ({ path: name, reason, agent, change })),
    );
  }
  return conflicts;
}

export function inCheckout({ repository }: ProjectGit, name: string): string {
  return repository.prefix ? path.posix.relative(`/${repository.prefix}`, `/${name}`) : name;
}

/** The files that the draft's index changes and, if asked for, the patch. One run of git gives both. */
export function describe(
  git: ProjectGit,
  draft: Draft,
  withPatch = false,
): { files: DiffFile[]; patch: Buffer } {
  if (draft.files.length === 0) return { files: [], patch: Buffer.alloc(0) };
  const format = ['-z', '--find-renames', '--raw', '--numstat', ...(withPatch ? ['--binary'] : [])];
  const output = git.run(['diff-index', '--cached', ...format, draft.base, '--', ...draft.scope], {
    index: draft.index,
    variables: { GIT_LITERAL_PATHSPECS: '1' },
  });
  // The output is each file's status and names, then each file's counts, then an empty field and the patch.
  const end = output.includes('\0\0') ? output.indexOf('\0\0') + 2 : output.length;
  const fields = splitNames(output.subarray(0, end)).reverse();
  const next = (): string => fields.pop() ?? '';
  const statuses: { kind: DiffFile['kind']; from?: string; name: string }[] = [];
  while (fields.at(-1)?.startsWith(':')) {
    const kind = KINDS[next().split(' ')[4]?.charAt(0) ?? ''] ?? 'modified';
    statuses.push({ kind, from: kind === 'renamed' ? next() : undefined, name: next() });
  }
  const withPath = (side: 'base' | 'result') => new Map(draft.files.map((file) => [file[side]?.path, file]));
  const [bases, results] = [withPath('base'), withPath('result')];
  const counter = new LineCounter(git.record);
  const counts = statuses.map(({ from, name }): LineCounts => {
    const [added, removed] = next().split('\t');
    // A rename's two names follow its counts.
    if (from) fields.splice(-2);
    if (added !== '-') return { added: Number(added), removed: Number(removed) };
    // Git counts nothing in a file that is marked `-diff`, as lock files often are. Summaries do, and must agree.
    const sides = [bases.get(from ?? name)?.base, results.get(name)?.result];
    const [old, fresh] = sides.map((blob) => (blob ? blob.bytes : Buffer.alloc(0)));
    return old && fresh ? counter.between(old, fresh) : { added: 0, removed: 0 };
  });
  counter.count();
  const files = statuses.map(({ kind, from, name }, at) => {
    const { added = 0, removed = 0 } = counts[at] ?? {};
    const taken = (results.get(name) ?? bases.get(name))?.taken ?? [];
    return {
      path: inCheckout(git, name),
      kind,
      ...(from && { from: inCheckout(git, from) }),
      added,
      removed,
      agents: [...new Set(taken.flatMap(({ agent }) => agent ?? []))],
    };
  });
  return { files, patch: output.subarray(end) };
}

export function explainConflict({ path: name, reason, agent, change }: CommitConflict): string {
  if (reason === 'not-kept') return `${named(name)}: the bytes of that version were not kept`;
  if (reason === 'in-the-way')
    return `${named(name)}: something else is committed in its place, and its removal must be committed first`;
  const which = change ? ` (change ${change})` : '';
  return agent
    ? `${named(name)}: it builds on uncommitted lines of ${named(shortName(agent))}${which}, who must commit first`
    : `${named(name)}: it builds on uncommitted lines that are not known to be an agent's${which}, so the person must commit first`;
}
