// Finds whose uncommitted work lies where a call would act.
import path from 'node:path';
import { underAny } from '../changes/histories.js';
import { uncommittedWork } from '../changes/ownership.js';
import { selectChanges } from '../changes/select.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import type { Difference } from '../shell/git/types.js';
import { lstatOf } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { linkedWorktrees } from './repository-facts.js';
import { writersOfStashed } from './rules/stashed.js';
import type { Stake, Threat } from './rules/table.js';

/** Past this many paths it is quicker to read all of the log than to search it for each. */
const MOST_SEARCHED = 50;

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

export function stakesOf(threat: Threat, records: ChangeRecord[], caller: string): Stake[] {
  return records.flatMap((record) => {
    // Git works in one checkout, though others may lie in folders of it. The stash belongs to them all.
    if (threat.stashed) return stashedStakes(record, threat.stashed, threat.top ?? '');
    if (threat.top && threat.top !== record.repository?.top) return [];
    const names = threat.paths.flatMap(
      (file) => within(record.checkout, file) ?? (within(file, record.checkout) === undefined ? [] : ''),
    );
    if (names.length === 0 || (threat.kind === 'overwrite' && isOnlyWriter(record, names, caller))) return [];
    const isNamed = underAny(names);
    const all = names.length > MOST_SEARCHED;
    return uncommittedWork(record, all ? [''] : names).flatMap(({ path: name, changes, ...work }) => {
      const file = path.join(record.checkout, name);
      // Git can also undo a deletion, or half of a rename. A removal or a write hits only what is there.
      const isHit = threat.top ? !all || isNamed(name) : isNamed(name) && lstatOf(file);
      const candidates = changes.flatMap((change) => change.candidates ?? []);
      return isHit ? [{ ...work, file, candidates, changes: changes.map(({ id }) => id) }] : [];
    });
  });
}

/** The log alone shows this for most writes, with no run of git. A renamed file may hold anybody's lines. */
function isOnlyWriter(record: ChangeRecord, paths: string[], caller: string): boolean {
  return selectChanges(record, { paths }).every(
    ({ agent = caller, candidates, files }) =>
      agent === caller && !candidates && files.every(({ from }) => from === undefined),
  );
}

function stashedStakes(record: ChangeRecord, stashed: Difference[], top: string): Stake[] {
  const folder = path.resolve(top, record.repository?.prefix ?? '');
  const inside = stashed.flatMap((difference) => {
    const name = within(folder, difference.path);
    return name ? [{ ...difference, path: name }] : [];
  });
  if (inside.length === 0) return [];
  const paths = inside.length > MOST_SEARCHED ? [] : inside.map(({ path: name }) => name);
  const changes = selectChanges(record, { paths }).filter(({ worktree }) => worktree === record.worktree);
  return inside.flatMap((difference) =>
    writersOfStashed(changes, difference).map(({ id, agent, parent, candidates, certainty }) => ({
      file: path.join(folder, difference.path),
      agent,
      parent,
      candidates,
      certain: certainty === 'named',
      lines: [],
      changes: [id],
    })),
  );
}
