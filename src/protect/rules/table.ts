// The table in docs/guides/protecting-work.md. Paths are absolute.
import type { Claim } from '../../claims/rules.js';
import type { GitEffect } from '../../shell/git/types.js';
import { droppedLines, type NumberedLine } from './lines.js';
import { type Agents, lineageOf, type Owner, ownerOf } from './owners.js';

/** One thing that a call would do to files that may hold somebody's work. Git's effects are the model for the others. */
export interface Threat extends Omit<GitEffect, 'kind' | 'top' | 'files'> {
  /** `overwrite` is a write of a whole file. */
  kind: GitEffect['kind'] | 'overwrite';
  /** Files, or folders with all that is under them. */
  paths: string[];
  /** For `overwrite`, the new text if it is known. */
  content?: string;
  /** For a git command, the top of its checkout. The paths in `stashed` and `versions` are relative to it. */
  top?: string;
  /** The command that does the same to chosen files, which follow after `--`. */
  limited?: string[];
}

/** One writer's uncommitted work in one file. */
export interface Stake {
  file: string;
  /** Undefined for the person, and where the writer is not known. */
  agent?: string;
  parent?: string;
  /** With no `agent`: the agents that may have written it. */
  candidates?: string[];
  certain: boolean;
  lines: NumberedLine[];
  /** For a write, those of the person's lines that are newer than the caller's last read of the file. */
  unseen?: NumberedLine[];
  /** The ids of the changes that it comes from. */
  changes: string[];
}

export interface MadeCommit {
  id: string;
  agent: string;
  parent?: string;
}

export interface ProtectionFacts {
  caller: { id: string; parent?: string };
  agents: Agents;
  stakes: Stake[];
  /** The agents' commits that it would leave on no branch. */
  commits: MadeCommit[];
  /** Whether an agent is in the checkout that the threat is to. */
  worksHere(agent: Owner): boolean;
  /** Another's claim on a file. */
  claimOn(file: string): Claim | undefined;
}

export type ProtectionRule =
  'discards-work' | 'sweeps-work' | 'commits-work' | 'switches-commit' | 'drops-commits' | 'overwrites-work';

/** `owner` is the live agent that the work belongs to, if one does. */
type OwnedStake = Stake & { owner?: Owner };

export interface Objection {
  rule: ProtectionRule;
  /**
   * Where the client can, `refuse` and `stop-once` ask the person. Elsewhere all three refuse the call, and all
   * but `refuse` let a repeat pass.
   */
  decision: 'refuse' | 'stop-once' | 'refuse-once';
  threat: Threat;
  /** The work of others that it would hit. For `overwrite`, only the lines that would go. */
  hit: OwnedStake[];
  claimed: { file: string; claim: Claim }[];
  commits: { id: string; owner: Owner }[];
  /** The agents in mid-turn that would find themselves on another branch. */
  bystanders: Owner[];
  /** The files that the caller may do this to, and those where its work is mixed with another's. */
  own: string[];
  mixed: string[];
}

const RULES: Record<Threat['kind'], ProtectionRule> = {
  discard: 'discards-work',
  hide: 'discards-work',
  drop: 'discards-work',
  sweep: 'sweeps-work',
  commit: 'commits-work',
  switch: 'switches-commit',
  uncommit: 'drops-commits',
  overwrite: 'overwrites-work',
};

/** A destructive call passes, as undefined, only when all that it would destroy is the caller's own. */
export function decideProtection(threat: Threat, facts: ProtectionFacts): Objection | undefined {
  const { caller, agents } = facts;
  const rule = RULES[threat.kind];
  const losesWork = !['sweep', 'commit', 'switch'].includes(threat.kind);
  // A subagent works for its parent, so it may commit the parent's work. It may not destroy it.
  const actsFor = losesWork ? [caller.id] : lineageOf(caller.id, caller.parent, agents.find);
  const isOther = (owner: Owner | undefined): owner is Owner =>
    owner !== undefined && !actsFor.includes(owner.id);
  // A `shared` change has no agent, so it is nobody's own.
  const isCallers = ({ owner, agent }: OwnedStake): boolean =>
    agent !== undefined && owner !== undefined && !isOther(owner);

  const owned = facts.stakes.map((stake) => ({ ...stake, owner: likelyOwner(stake, facts) }));
  const hit = owned.flatMap((stake): OwnedStake[] => {
    const owner = isOther(stake.owner) ? stake.owner : undefined;
    if (isCallers(stake) || !isProtected(threat, owner)) return [];
    const lines = linesAtStake(threat, stake, owner);
    return lines?.length === 0 ? [] : [{ ...stake, owner, lines: lines ?? stake.lines }];
  });
  // Other changes to a claimed path are refused by the table for writes, before they get here.
  const claimable = threat.top && (threat.kind === 'discard' || threat.kind === 'hide');
  const claimed = (claimable ? [...threat.paths, ...(threat.rewritten ?? [])] : []).flatMap((file) => {
    const claim = facts.claimOn(file);
    return claim ? [{ file, claim }] : [];
  });
  const commits = facts.commits.flatMap((commit) => {
    const owner = ownerOf(commit, agents);
    return isOther(owner) ? [{ id: commit.id, owner }] : [];
  });
  const present = threat.kind === 'switch' && hit.length === 0 ? [...agents.live.values()] : [];
  const bystanders = present.filter((agent) => isOther(agent) && agent.midTurn && facts.worksHere(agent));
  if (hit.length + claimed.length + commits.length + bystanders.length === 0) return undefined;

  const hitsLive =
    claimed.length > 0 || hit.some(({ owner }) => (threat.kind === 'commit' ? owner?.midTurn : owner));
  const decision = !hitsLive ? 'stop-once' : threat.kind === 'overwrite' ? 'refuse-once' : 'refuse';
  const spared = losesWork ? owned.filter((stake) => !isCallers(stake)) : hit;
  const taken = new Set([...spared, ...claimed].map(({ file }) => file));
  const files = [...new Set(owned.filter(isCallers).map(({ file }) => file))].sort();
  const [own, mixed] = [files.filter((file) => !taken.has(file)), files.filter((file) => taken.has(file))];
  return { rule, decision, threat, hit, claimed, commits, bystanders, own, mixed };
}

/**
 * Whether somebody else's work is protected from this threat. With no `owner` it is the person's, or a departed
 * agent's.
 */
function isProtected({ kind, putBack }: Threat, owner: Owner | undefined): boolean {
  if (kind === 'sweep' || kind === 'switch') return owner?.midTurn === true;
  if (kind === 'commit') return owner !== undefined;
  if (kind === 'overwrite') return !owner?.failed;
  return owner !== undefined || !putBack;
}

/** For work with several candidate authors, assume a live one: the caller if possible, else one that is in mid-turn. */
function likelyOwner({ agent, parent, candidates = [] }: Stake, facts: ProtectionFacts): Owner | undefined {
  if (agent !== undefined) return ownerOf({ agent, parent }, facts.agents);
  const owners = candidates.flatMap((id) => ownerOf({ agent: id }, facts.agents) ?? []);
  return (
    owners.find(({ id }) => id === facts.caller.id) ?? owners.find(({ midTurn }) => midTurn) ?? owners[0]
  );
}

/** The lines that the threat would remove. Undefined if it hits all of the work, including work that has no lines. */
function linesAtStake(
  { kind, content, lines }: Threat,
  stake: Stake,
  owner: Owner | undefined,
): NumberedLine[] | undefined {
  if (kind === 'overwrite') return droppedLines(owner ? stake.lines : (stake.unseen ?? []), content);
  // Of a file that is older than the record, no lines are known.
  if (!lines || (stake.changes.length === 0 && stake.lines.length === 0)) return undefined;
  const removed = new Set(lines.get(stake.file));
  return stake.lines.filter(({ text }) => text.trim() !== '' && removed.has(text));
}

/** What is remembered of a call that was refused once. */
export interface StopNote {
  turn?: number;
}

/**
 * Whether a retry of a stopped call may pass. Normally it must come in the same turn. If the loss would be
 * irreversible, it must come in the next turn, after the person has had a chance to answer.
 */
export function isRepeat(note: StopNote | undefined, turn: number, noWayBack = false): boolean {
  return note?.turn === (noWayBack ? turn - 1 : turn);
}
