// Gathers the facts for the table. It is loaded only for a call that may harm somebody else.
import { maskerFor } from '../changes/masking.js';
import { recordBeforeJudging } from '../changes/observer.js';
import { whyNotRecording } from '../changes/open.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { blockingClaim } from '../claims/rules.js';
import type { FileChange } from '../hosts/hook-event.js';
import { ignoringErrors } from '../lib/errors.js';
import type { GitCommand, GitWorld } from '../shell/git/types.js';
import { lstatOf, readText } from '../workspace/files.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { locate } from '../writes/write-facts.js';
import { makerOf, unreferencedCommits } from './commit-makers.js';
import { lastRead } from './last-read.js';
import { gitWorld } from './repository-facts.js';
import { droppedLines } from './rules/lines.js';
import type { Agents } from './rules/owners.js';
import { decideProtection, type Objection, type Stake, type Threat } from './rules/table.js';
import { threatOfGit, threatsOfChanges } from './rules/threats.js';
import { describeHarm, describeWayOut, type Reader } from './rules/wording.js';
import type { Concern } from './stop-once.js';
import {
  areClearlyOwn,
  committedStakes,
  olderStakes,
  otherWriters,
  pathsReachedIn,
  recordedStakes,
  recordsOf,
  stashedStakes,
} from './work-at-stake.js';

/** What a call would do. Paths are as it gave them. */
export interface Intent {
  changes: FileChange[];
  git?: GitCommand[];
  cwd: string;
  dialect?: Reader['dialect'];
}

/** What the search for one call's stakes shares. */
interface Search {
  callContext: CallContext;
  agents: Agents;
  world: GitWorld;
  records(): ChangeRecord[];
  /** Brings the record of a checkout up to date, or only that of some of its files. */
  scan(record: ChangeRecord, names?: string[]): Promise<void>;
}

export async function findObjections(
  callContext: CallContext,
  agents: Agents,
  intent: Intent,
  mayScan: boolean,
): Promise<Concern[]> {
  const { guard, agent } = callContext;
  const { workspace } = guard;
  const own = locateRecord(workspace, guard.env);
  let found: ChangeRecord[] | undefined;
  const scanned = new Set<string>();
  const search: Search = {
    callContext,
    agents,
    world: gitWorld(own),
    records: () => (found ??= recordsOf(workspace, own)),
    async scan(record, names) {
      if (!mayScan || scanned.has(record.local)) return;
      if (!names) scanned.add(record.local);
      await recordBeforeJudging(callContext, record, names);
    },
  };
  const reader = readerFor(callContext, intent);
  const concerns: Concern[] = [];
  for (const threat of await threatsOf(intent, search)) {
    // One refusal is enough for `git commit --all`.
    if (threat.kind === 'commit' && concerns.some(({ rule }) => rule === 'sweeps-work')) continue;
    // Claims apply to git commands only in the main checkout, since a worktree already isolates an agent from the
    // others.
    const claims = threat.top === checkoutOf(workspace.root)?.top ? callContext.claims() : [];
    if (whyNotRecording(guard) && claims.length === 0) continue;
    const dropped = threat.range && agents.live.size > 1 ? unreferencedCommits(own, threat.range) : [];
    const objection = decideProtection(threat, {
      caller: agent,
      agents,
      stakes: whyNotRecording(guard) ? [] : await stakesOf(threat, search),
      commits: dropped.flatMap((id) => makerOf(workspace, id) ?? []),
      worksHere: ({ checkout = workspace.root }) => checkoutOf(checkout)?.top === threat.top,
      claimOn(file) {
        const name = within(workspace.root, file);
        return name ? blockingClaim(claims, agent.id, name, false) : undefined;
      },
    });
    if (objection) concerns.push(concernOf(objection, reader));
  }
  return concerns;
}

async function threatsOf(intent: Intent, { callContext, records, world }: Search): Promise<Threat[]> {
  const place = (file: string, removing: boolean): string =>
    locate(callContext.guard.workspace, file, intent.cwd, removing).file;
  const changes = intent.changes.map((change) => ({
    ...change,
    path: place(change.path, change.action === 'remove'),
    movedFrom: change.movedFrom && place(change.movedFrom, true),
  }));
  const threats = threatsOfChanges(changes, {
    exists: (file) => lstatOf(file) !== undefined,
    isInside: (file) => records().some(({ checkout }) => within(checkout, file) !== undefined),
  });
  if (!intent.git?.length) return threats;
  const { readGit } = await import('../shell/git/read.js');
  return [...threats, ...readGit(intent.git, world).map(threatOfGit)];
}

async function stakesOf(threat: Threat, search: Search): Promise<Stake[]> {
  const { callContext, agents, world, records, scan } = search;
  if (threat.stashed) return stashedStakes(records(), threat.stashed, threat.top ?? '');
  const destroys = threat.kind === 'discard' || (threat.kind === 'hide' && !threat.putBack);
  const stakes: Stake[] = [];
  for (const record of records()) {
    const names = pathsReachedIn(record, threat);
    if (names.length === 0) continue;
    if (threat.kind === 'overwrite') stakes.push(...(await overwrittenStakes(record, threat, names, search)));
    else if (!destroys && agents.live.size < 2) continue;
    else if (threat.versions) {
      await scan(record);
      stakes.push(...(await committedStakes(record, threat.versions)));
    } else if (threat.top || !areClearlyOwn(record, names, callContext.guard.workspace, callContext.agent)) {
      if (threat.kind === 'discard' || threat.kind === 'hide') await scan(record);
      stakes.push(...recordedStakes(record, threat, names));
      if (destroys) stakes.push(...olderStakes(record, names, world));
    }
  }
  return stakes;
}

/** Most writes are judged by the log alone, with no run of git. */
async function overwrittenStakes(
  record: ChangeRecord,
  threat: Threat,
  names: string[],
  { callContext, agents, scan }: Search,
): Promise<Stake[]> {
  const [[name = ''], [file = '']] = [names, threat.paths];
  const read = lastRead(callContext, file);
  const hasChanged = (lstatOf(file)?.mtimeMs ?? 0) > read.at;
  if (hasChanged) await scan(record, names);
  const { hasAgents, knownText } = otherWriters(record, name, callContext.agent.id, read);
  const known = hasChanged ? knownText : undefined;
  if (known === undefined && !(hasAgents && agents.live.size > 1)) return [];
  return recordedStakes(record, threat, names).map((stake) =>
    stake.agent || known === undefined ? stake : { ...stake, unseen: droppedLines(stake.lines, known) },
  );
}

function readerFor({ guard }: CallContext, intent: Intent): Reader {
  const { workspace } = guard;
  const cwd = physicalPath(intent.cwd);
  return {
    cwd,
    top: checkoutOf(cwd)?.top,
    dialect: intent.dialect,
    nameOf: (file) => (within(workspace.checkout, file) ?? within(workspace.root, file)) || file,
    maskedLines: (file) => ignoringErrors(() => maskerFor(workspace)(readText(file) ?? '').split('\n')),
    now: guard.now(),
  };
}

function concernOf(objection: Objection, reader: Reader): Concern {
  const { rule, decision, hit, claimed, commits, bystanders } = objection;
  const [first] = [...hit, ...claimed];
  // The keys include the changes' ids, so a repeat is stopped again if the owner has added more work since.
  const files = [
    ...hit.map(({ file, agent, changes }) => JSON.stringify([file, agent, changes.toSorted()])),
    ...[...commits, ...bystanders].map(({ id }) => id),
  ];
  return {
    rule,
    harm: describeHarm(objection, reader),
    wayOut: describeWayOut(objection, reader),
    path: first && reader.nameOf(first.file),
    files: decision === 'refuse' ? [] : files,
    neverAsk: decision === 'refuse-once' || (decision === 'refuse' && rule === 'commits-work'),
  };
}
