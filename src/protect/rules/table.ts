// The table in docs/guides/protecting-work.md. Paths are absolute.
import type { Claim } from '../../claims/rules.js';
import type { Difference, GitEffect } from '../../shell/git/types.js';
import { droppedLines, type NumberedLine } from './lines.js';
import { type Agents, lineOf, type Owner, ownerOf } from './owners.js';

/** One thing that a call would do to files that may hold somebody's work. */
export interface Threat {
  /** `overwrite` is a write of a whole file. The others are as for git. */
  kind: GitEffect['kind'] | 'overwrite';
  /** What does it, in the guard's own words. */
  action: string;
  /** Files, or folders with all that is under them. */
  paths: string[];
  /** Files that it also replaces, though they hold no uncommitted work. */
  rewritten?: string[];
  /** The call does not say which files it is given, so `paths` are all that it could hit. */
  unnamed?: boolean;
  /** For `overwrite`, the new text if it is known. */
  content?: string;
  /** Set if it takes only these lines out of each file. */
  lines?: Map<string, string[]>;
  stashed?: Difference[];
  /** For a git command, the top of its checkout. */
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
  /** The ids of the changes that it comes from. */
  changes: string[];
}

export interface ProtectionFacts {
  caller: { id: string; parent?: string };
  agents: Agents;
  stakes: Stake[];
  /** Another's claim on a file. */
  claimOn(file: string): Claim | undefined;
  /** Whether the caller has been refused a write over this work before. */
  wasShown(stake: Stake): boolean;
}

export type ProtectionRule = 'discards-work' | 'sweeps-work' | 'switches-commit' | 'overwrites-work';

export interface Objection {
  rule: ProtectionRule;
  threat: Threat;
  /** The work of others that it would hit. For `overwrite`, only the lines that would go. */
  hit: (Stake & { owner: Owner })[];
  claimed: { file: string; claim: Claim }[];
  /** The files that the caller may do this to, and those where its work is mixed with another's. */
  own: string[];
  mixed: string[];
}

const RULES: Record<Threat['kind'], ProtectionRule> = {
  discard: 'discards-work',
  hide: 'discards-work',
  drop: 'discards-work',
  sweep: 'sweeps-work',
  switch: 'switches-commit',
  overwrite: 'overwrites-work',
};

/** Undefined lets it pass. */
export function decideProtection(threat: Threat, facts: ProtectionFacts): Objection | undefined {
  const { caller, agents } = facts;
  const rule = RULES[threat.kind];
  const losesWork = rule === 'discards-work' || rule === 'overwrites-work';
  // A subagent works for its parent, so it may commit the parent's work. It may not destroy it.
  const actsFor = losesWork ? [caller.id] : lineOf(caller.id, caller.parent, agents.find);
  const owned = facts.stakes.map((stake) => ({ ...stake, owner: likelyOwner(stake, facts) }));

  const hit = owned.flatMap(({ owner, ...stake }) => {
    if (!owner || actsFor.includes(owner.id) || !(losesWork || owner.midTurn)) return [];
    const lines = linesAtStake(threat, stake);
    if (lines?.length === 0 || (threat.kind === 'overwrite' && (owner.failed || facts.wasShown(stake))))
      return [];
    return [{ ...stake, owner, lines: lines ?? stake.lines }];
  });
  // Other changes to a claimed path are refused by the table for writes, before they get here.
  const claimable = threat.top && (threat.kind === 'discard' || threat.kind === 'hide');
  const claimed = (claimable ? [...threat.paths, ...(threat.rewritten ?? [])] : []).flatMap((file) => {
    const claim = facts.claimOn(file);
    return claim ? [{ file, claim }] : [];
  });
  if (hit.length + claimed.length === 0) return undefined;

  const isCallers = ({ owner, agent }: (typeof owned)[number]): boolean =>
    agent !== undefined && owner !== undefined && actsFor.includes(owner.id);
  const spared = losesWork ? owned.filter((stake) => !isCallers(stake)) : hit;
  const taken = new Set([...spared, ...claimed].map(({ file }) => file));
  const files = [...new Set(owned.filter(isCallers).map(({ file }) => file))].sort();
  const [own, mixed] = [files.filter((file) => !taken.has(file)), files.filter((file) => taken.has(file))];
  return { rule, threat, hit, claimed, own, mixed };
}

/** Work that one of several agents did is protected too, unless the caller may be that one. */
function likelyOwner({ agent, parent, candidates = [] }: Stake, facts: ProtectionFacts): Owner | undefined {
  if (agent !== undefined) return ownerOf({ agent, parent }, facts.agents);
  const owners = candidates.flatMap((id) => ownerOf({ agent: id }, facts.agents) ?? []);
  return (
    owners.find(({ id }) => id === facts.caller.id) ?? owners.find(({ midTurn }) => midTurn) ?? owners[0]
  );
}

/** Undefined where all of the work is at stake, whether or not it has lines. */
function linesAtStake({ kind, content, lines }: Threat, stake: Stake): NumberedLine[] | undefined {
  if (kind === 'overwrite') return droppedLines(stake.lines, content);
  const removed = lines && new Set(lines.get(stake.file));
  return removed && stake.lines.filter(({ text }) => text.trim() !== '' && removed.has(text));
}

/** Whether to ask the person, where the client can. Writes are never asked about: the agent can retry instead. */
export function isForPerson({ rule }: Objection): boolean {
  return rule !== 'overwrites-work';
}

/** What is remembered of a call that was refused once. */
export interface StopNote {
  turn?: number;
}

/** A repeat passes in the turn of the stop. With no way back it passes in the next, once the person has answered. */
export function isRepeat(note: StopNote | undefined, turn: number, noWayBack = false): boolean {
  return note?.turn === (noWayBack ? turn - 1 : turn);
}
