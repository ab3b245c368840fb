// Gathers the facts for the table. It is loaded only when somebody else is at work.
import { recordBeforeJudging } from '../changes/observer.js';
import { whyOff } from '../changes/open.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { blockingClaim } from '../claims/rules.js';
import type { FileChange } from '../hosts/hook-event.js';
import type { GitCommand } from '../shell/git/types.js';
import { lstatOf } from '../workspace/files.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { locate } from '../writes/write-facts.js';
import { wasShown } from './notes.js';
import { gitWorld } from './repository-facts.js';
import type { Agents } from './rules/owners.js';
import { decideProtection, type Objection } from './rules/table.js';
import { threatOfGit, threatsOfChanges } from './rules/threats.js';
import { describeHarm, describeWayOut, type Reader } from './rules/wording.js';
import { recordsOf, stakesOf } from './work-at-stake.js';

/** What a call would do. Paths are as it gave them. */
export interface Intent {
  changes: FileChange[];
  git?: GitCommand[];
  cwd: string;
  dialect?: Reader['dialect'];
}

export interface WordedObjection extends Objection {
  harm: string;
  wayOut: string;
  /** One of the files, for the session's log. */
  path?: string;
}

export async function findObjections(
  callContext: CallContext,
  agents: Agents,
  intent: Intent,
  scan: boolean,
): Promise<WordedObjection[]> {
  const { guard, agent } = callContext;
  const { workspace } = guard;
  const own = locateRecord(workspace, guard.env);
  let found: ChangeRecord[] | undefined;
  // Listing the worktrees runs git, which a write of a new file has no need of.
  const records = (): ChangeRecord[] => (found ??= recordsOf(workspace, own));
  const place = (file: string, removing: boolean): string =>
    locate(workspace, file, intent.cwd, removing).file;
  const changes = intent.changes.map((change) => ({
    ...change,
    path: place(change.path, change.action === 'remove'),
    movedFrom: change.movedFrom && place(change.movedFrom, true),
  }));
  const threats = threatsOfChanges(changes, {
    exists: (file) => lstatOf(file) !== undefined,
    isInside: (file) => records().some(({ checkout }) => within(checkout, file) !== undefined),
  });
  if (intent.git?.length) {
    const { readGit } = await import('../shell/git/read.js');
    threats.push(...readGit(intent.git, gitWorld(own)).map(threatOfGit));
  }
  if (scan && threats.some(({ kind }) => kind === 'discard' || kind === 'hide'))
    await recordBeforeJudging(callContext);

  const relative = (file: string): string | undefined =>
    within(workspace.checkout, file) ?? within(workspace.root, file);
  const cwd = physicalPath(intent.cwd);
  const reader: Reader = {
    cwd,
    top: checkoutOf(cwd)?.top,
    dialect: intent.dialect,
    nameOf: (file) => relative(file) || file,
    now: guard.now(),
  };
  return threats.flatMap((threat) => {
    // A worktree is how an agent keeps out of the others' way, so what git does there is no matter for claims.
    const claims = threat.top === checkoutOf(workspace.root)?.top ? callContext.claims() : [];
    const objection = decideProtection(threat, {
      caller: agent,
      agents,
      stakes: whyOff(guard) ? [] : stakesOf(threat, records(), agent.id),
      claimOn(file) {
        const name = within(workspace.root, file);
        return name ? blockingClaim(claims, agent.id, name, false) : undefined;
      },
      wasShown: (stake) => wasShown(workspace, agent.id, stake),
    });
    if (!objection) return [];
    const [first] = [...objection.hit, ...objection.claimed];
    const [harm, wayOut] = [describeHarm(objection, reader), describeWayOut(objection, reader)];
    return [{ ...objection, harm, wayOut, path: first && reader.nameOf(first.file) }];
  });
}
