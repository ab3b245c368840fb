// Whose uncommitted work a plain `git commit` would hold.
import type { Change } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import { withTemporaryObjects } from './diff.js';
import { inCheckout } from './draft.js';
import { planCommit } from './plan.js';

/** Past this many paths it is quicker to look at every uncommitted file. */
const MAX_NAMED = 200;

/**
 * `versions` has what the commit would hold, by a path from the top of the repository: `<mode>:<blob id>`, `edited`
 * for the file on disk, or undefined for none. Returns the changes by a path in the record's checkout.
 */
export function changesHeldBy(
  record: ChangeRecord,
  versions: Map<string, string | undefined>,
): Map<string, Change[]> {
  return withTemporaryObjects(record, (git) => {
    const paths = versions.size > MAX_NAMED ? [] : [...versions.keys()].map((name) => inCheckout(git, name));
    const files = planCommit(git, { paths }).files.flatMap((file) => {
      const name = file.names.find((own) => versions.get(own)) ?? file.names.find((own) => versions.has(own));
      return name === undefined ? [] : { ...file, name, entry: versions.get(name) };
    });
    const stored = git.readBlobs(
      files.flatMap(({ name, entry }) => (entry?.includes(':') ? [[name, entry]] : [])),
    );
    const held = files.map(({ name, entry, result, taken, pickOn }): [string, Change[]] => {
      const staged = stored.get(name);
      const isAsOnDisk = entry ? !staged : !result;
      const lacking = new Set(isAsOnDisk ? [] : pickOn(staged).taken);
      return [inCheckout(git, name), taken.filter((change) => !lacking.has(change))];
    });
    return new Map(held);
  });
}
