// Finds whose uncommitted work lies where a call would act.
import path from 'node:path';
import { Disk } from '../changes/capture/disk.js';
import { underAny } from '../changes/histories.js';
import { uncommittedWork } from '../changes/ownership.js';
import { type Change, FILE_MODE, versionOf } from '../changes/rules/change.js';
import { isRecordable } from '../changes/rules/scope.js';
import { selectChanges } from '../changes/select.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { logBytes } from '../changes/store/log.js';
import { BlobReader } from '../changes/store/objects.js';
import { Snapshot } from '../changes/store/snapshot.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { ownFiles } from '../kept/own-files.js';
import { isRegenerated } from '../kept/rules.js';
import { currentCaller, NeedsOwnProcess } from '../lib/caller.js';
import type { Difference, GitWorld } from '../shell/git/types.js';
import { lstatOf, walk } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { LastRead } from './last-read.js';
import { linkedWorktrees } from './repository-facts.js';
import { writersOfStashed } from './rules/stashed.js';
import type { Stake, Threat } from './rules/table.js';

/** Past this many paths it is quicker to read all of the log than to search it for each. */
const MAX_SEARCHED = 50;
/** Replaying a longer log for whole folders would hold up the hook server, and leave it larger for good. */
const MAX_SERVED_LOG_BYTES = 256 * 1024;

/** The record as seen from each checkout of the workspace, since a command can reach into any of them. */
export function recordsOf({ root, checkout }: Workspace, own: ChangeRecord): ChangeRecord[] {
  const { repository, env, store } = own;
  const linked = linkedWorktrees(own);
  const folders = new Set([
    checkout,
    root,
    ...linked.map((top) => path.resolve(top, repository?.prefix ?? '')),
  ]);
  return [...folders]
    .map((folder) => locateRecord({ root, checkout: folder }, env))
    .filter((record) => record.store === store);
}

/** The paths that a threat reaches in one checkout, relative to it. */
export function pathsReachedIn(record: ChangeRecord, { top, paths }: Threat): string[] {
  // Git works in one checkout, though others may lie in folders of it.
  if (top && top !== record.repository?.top) return [];
  return paths.flatMap(
    (file) => within(record.checkout, file) ?? (within(file, record.checkout) === undefined ? [] : ''),
  );
}

/** Whether these paths hold only build output and files that the caller made. It needs no scan and no git. */
export function areClearlyOwn(
  record: ChangeRecord,
  names: string[],
  workspace: Workspace,
  caller: AgentIdentity,
): boolean {
  const [snapshot, disk] = [new Snapshot(record), new Disk(record.checkout)];
  const files: string[] = [];
  for (const name of names) {
    const isFolder = Boolean(disk.lstat(name)?.isDirectory());
    if (isRegenerated(name, isFolder) && snapshot.namesUnder(name).length === 0) continue;
    if (!isFolder) files.push(name);
    for (const entry of isFolder ? walk(path.join(record.checkout, name)) : []) {
      if (!lstatOf(entry.path)?.isDirectory()) files.push(within(record.checkout, entry.path) ?? '');
      if (files.length > MAX_SEARCHED) return false;
    }
  }
  if (files.length === 0) return true;
  const changes = changesIn(record, files);
  const isMadeByCaller = ownFiles(workspace, caller);
  return files.every((name) => {
    const file = path.join(record.checkout, name);
    const [stats, version] = [lstatOf(file), snapshot.version(name)];
    if (!version) return stats !== undefined && isMadeByCaller(file, stats);
    const steps = changes.flatMap(({ agent, files: entries }) =>
      entries.filter((entry) => entry.path === name).map((entry) => ({ ...entry, agent })),
    );
    const created = steps.findLastIndex(({ before }) => !before);
    return (
      created >= 0 &&
      steps.slice(created).every(({ agent, from }) => agent === caller.id && from === undefined) &&
      disk.read(name)?.version === version
    );
  });
}

function changesIn(record: ChangeRecord, names: string[]): Change[] {
  const paths = names.length > MAX_SEARCHED ? [] : names;
  return selectChanges(record, { paths }).filter(({ worktree }) => worktree === record.worktree);
}

/** The work in these paths that the record saw being written. */
export function recordedStakes(record: ChangeRecord, threat: Threat, names: string[]): Stake[] {
  const isNamed = underAny(names);
  const all = names.length > MAX_SEARCHED;
  const isBroad = all || names.some((name) => lstatOf(path.join(record.checkout, name))?.isDirectory());
  if (isBroad && currentCaller().forwarded && logBytes(record) > MAX_SERVED_LOG_BYTES)
    throw new NeedsOwnProcess();
  return uncommittedWork(record, all ? [''] : names).flatMap(({ path: name, changes, ...work }) => {
    const file = path.join(record.checkout, name);
    // A git command can also revert a deletion or half of a rename. A removal or a write affects only files that exist.
    const isHit = threat.top ? !all || isNamed(name) : isNamed(name) && lstatOf(file);
    // With no repository every line counts as uncommitted, and those older than the record are the project itself.
    if (!isHit || (!record.repository && changes.length === 0)) return [];
    const candidates = changes.flatMap((change) => change.candidates ?? []);
    return [{ ...work, file, candidates, changes: changes.map(({ id }) => id) }];
  });
}

/** The work that a commit of these versions would hold. A staged file may lack what was written after `git add`. */
export async function committedStakes(
  record: ChangeRecord,
  versions: NonNullable<Threat['versions']>,
): Promise<Stake[]> {
  const { changesHeldBy } = await import('../changes/commit/staged.js');
  return [...changesHeldBy(record, versions)].flatMap(([name, changes]) =>
    changes.map(({ id, agent, parent, candidates, certainty }) => ({
      file: path.join(record.checkout, name),
      agent,
      parent,
      candidates,
      certain: certainty === 'named',
      lines: [],
      changes: [id],
    })),
  );
}

/** The uncommitted files in these paths that have not changed since the record began. They are the person's. */
export function olderStakes(record: ChangeRecord, names: string[], world: GitWorld): Stake[] {
  const [snapshot, isNamed] = [new Snapshot(record), underAny(names)];
  if (!names.some((name) => snapshot.namesUnder(name).length > 0)) return [];
  const { repository, prefix = '' } = world.open({ cwd: record.checkout }) ?? {};
  const uncommitted = (repository?.status() ?? [])
    .filter((file) => file.work !== file.head && file.path.startsWith(prefix))
    .map((file) => file.path.slice(prefix.length))
    .filter((name) => isNamed(name) && snapshot.entry(name));
  if (uncommitted.length === 0) return [];
  const changed = new Set(
    changesIn(record, uncommitted).flatMap(({ files }) => files.map((file) => file.path)),
  );
  return uncommitted
    .filter((name) => !changed.has(name))
    .map((name) => ({ file: path.join(record.checkout, name), certain: true, lines: [], changes: [] }));
}

/**
 * Who else has written to a file that is about to be overwritten, judged from the log alone. `hasAgents` is true if
 * another agent has. If the person has since the caller last read it, `knownText` is the text that the caller saw.
 */
export function otherWriters(
  record: ChangeRecord,
  name: string,
  caller: string,
  lastSeen: LastRead,
): { hasAgents: boolean; knownText?: string } {
  const changes = changesIn(record, [name]);
  // A renamed file may hold anybody's lines.
  const hasAgents = changes.some(
    ({ agent = caller, candidates, files }) =>
      agent !== caller || candidates || files.some(({ from }) => from !== undefined),
  );
  const unseen = changes
    .filter(({ certainty, byGit, at }) => certainty === 'outside' && !byGit && Date.parse(at) > lastSeen.at)
    .flatMap(({ files }) => files.filter((file) => file.path === name))
    .filter(({ after }) => !lastSeen.blob || !after?.endsWith(lastSeen.blob));
  const [first] = unseen;
  if (!first) return { hasAgents };
  const { read } = new BlobReader(record);
  const seen = lastSeen.blob ? read(versionOf(FILE_MODE, lastSeen.blob)) : undefined;
  return { hasAgents, knownText: (seen ?? (first.before && read(first.before)))?.toString() ?? '' };
}

/** The work that only these stashed versions hold. The stash belongs to every checkout, so any may have made it. */
export function stashedStakes(records: ChangeRecord[], stashed: Difference[], top: string): Stake[] {
  const folder = path.resolve(top, records[0]?.repository?.prefix ?? '');
  const inside = stashed.flatMap((difference) => {
    const name = within(folder, path.join(top, difference.path));
    return name && isRecordable(name) ? [{ ...difference, path: name }] : [];
  });
  if (inside.length === 0) return [];
  const names = inside.map(({ path: name }) => name);
  const logs = records.map((record) => changesIn(record, names));
  return inside.flatMap((difference) => {
    const writers = logs.map((changes) => writersOfStashed(changes, difference)).find(Boolean) ?? [undefined];
    return writers.map((change) => ({
      file: path.join(folder, difference.path),
      agent: change?.agent,
      parent: change?.parent,
      candidates: change?.candidates,
      certain: change?.certainty === 'named',
      lines: [],
      changes: [change?.id ?? difference.to ?? ''],
    }));
  });
}
