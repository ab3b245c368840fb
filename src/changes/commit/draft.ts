// Turns a plan into an index of its own, and describes it: what `diff` shows and what `commit` commits.
import fs from 'node:fs';
import path from 'node:path';
import { shortName } from '../../agents/identity.js';
import { named } from '../../lib/text.js';
import type { Change } from '../rules/change.js';
import { decodeName, fitAsArguments } from '../store/names.js';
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
  const [index, base] = [path.join(git.scratch, 'draft-index'), git.treeOf(plan.head)];
  const vacated = new Set(plan.files.map((file) => file.base?.path));
  const staying = [...plan.committed].flatMap(([name, entry]) => (entry && !vacated.has(name) ? name : []));
  const isInTheWay = ({ base: old, result }: PlannedFile): boolean =>
    result !== undefined &&
    result.path !== old?.path &&
    staying.some((name) => `${name}/`.startsWith(`${result.path}/`) || result.path.startsWith(`${name}/`));
  const conflictsOf = (file: PlannedFile): CommitConflict[] => {
    const { reason, rivals = [] } = file.conflict ?? {
      reason: isInTheWay(file) ? ('in-the-way' as const) : undefined,
    };
    if (!reason) return [];
    const byAgent = new Map<string | undefined, Change | undefined>(
      rivals.map((rival) => [rival?.agent, rival]),
    );
    const name = inCheckout(git, file.names[0] ?? '');
    return (byAgent.size > 0 ? [...byAgent.values()] : [undefined]).map((rival) => ({
      path: name,
      reason,
      agent: rival?.agent ?? null,
      change: rival?.id ?? null,
    }));
  };
  const files = plan.files.filter((file) => conflictsOf(file).length === 0);
  const names = files.flatMap((file) => [file.base?.path ?? [], file.result?.path ?? []].flat());
  const scope = !whole && fitAsArguments(names) ? names : [];
  if (files.length > 0) {
    // A git that was killed leaves its lock.
    for (const file of [index, `${index}.lock`]) fs.rmSync(file, { force: true });
    if (scope.length === 0) git.run(['read-tree', base], { variables: { GIT_INDEX_FILE: index } });
    git.updateIndex(index, entriesOf(git, files), base.length);
  }
  return { index, parent: plan.head, base, scope, files, conflicts: plan.files.flatMap(conflictsOf) };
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
    variables: { GIT_INDEX_FILE: draft.index, GIT_LITERAL_PATHSPECS: '1' },
  });
  let at = 0;
  const field = (): string => {
    const start = at;
    at = output.indexOf(0, at) + 1;
    return decodeName(output.subarray(start, at - 1));
  };
  const planned = new Map(
    draft.files.flatMap((file) => [[file.base?.path, file] as const, [file.result?.path, file] as const]),
  );
  const files: DiffFile[] = [];
  while (output[at] === ':'.charCodeAt(0)) {
    const kind = KINDS[field().split(' ')[4]?.charAt(0) ?? ''] ?? 'modified';
    const [from, name] = [kind === 'renamed' ? field() : undefined, field()];
    const agents = [...new Set(planned.get(name)?.taken.flatMap(({ agent }) => agent ?? []))];
    files.push({
      path: inCheckout(git, name),
      kind,
      ...(from && { from: inCheckout(git, from) }),
      added: 0,
      removed: 0,
      agents,
    });
  }
  for (const file of files) {
    const [added, removed] = field().split('\t');
    Object.assign(file, { added: Number(added) || 0, removed: Number(removed) || 0 });
    // A rename's two names follow its counts.
    for (let names = file.from ? 2 : 0; names > 0; names--) field();
  }
  return { files, patch: output.subarray(at + 1) };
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
