import path from 'node:path';
import { blockingClaim, describeClaim } from '../claims/rules.js';
import type { FileChange } from '../hosts/hook-event.js';
import { named } from '../lib/text.js';
import { workHere } from '../sessions/refusals.js';
import { lstatOf } from '../workspace/files.js';
import { committedLinkOut } from '../workspace/git/provenance.js';
import { linkOnWayTo } from '../workspace/own-folders.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from './call-context.js';
import { followRedirect, previewRedirect } from './redirects.js';
import { RULE_REASONS } from './rules/reasons.js';
import { decideWrite } from './rules/table.js';
import { locate, type Target, writeFacts } from './write-facts.js';

export interface Judgement extends Target {
  change: FileChange;
  rule: string;
  /** The rule in words. */
  reason: string;
  refusal?: { message: string };
  /** The name that a redirect asks for. It gets the first numbered form of it that is free. */
  wanted?: string;
  /** For an edit: the file that an earlier redirect made in place of this one. */
  forwarded?: string;
}

/** The write table and the claims, applied to one change. It changes nothing. */
export function judgeWrite(callContext: CallContext, change: FileChange, cwd: string): Judgement {
  const { guard, agent, active, writableSessionDir = '' } = callContext;
  const removing = change.action === 'remove';
  const target = locate(guard.workspace, change.path, cwd, removing);
  const facts = writeFacts(callContext, change, target, cwd);
  const decision = decideWrite(facts);
  const judged = { ...target, change, rule: decision.rule, reason: RULE_REASONS[decision.rule] };
  const refused = (rule: string, reason: string, advice = ''): Judgement => {
    const message = `refused to change ${named(target.relative || target.file)}. ${reason} ${advice}`.trim();
    return { ...judged, rule, reason, refusal: { message } };
  };
  if (decision.verdict === 'refuse') {
    const advice = change.byGit ? 'Give git paths that leave it out.' : active && workHere(active);
    return refused(decision.rule, judged.reason, advice);
  }

  // The briefing sends agents to the session's folders, so a clone's link there must not take them outside.
  const asked = path.resolve(cwd, change.path);
  const linkOut = !removing && linkOnWayTo(asked) && committedLinkOut(guard.workspace.checkout, asked);
  if (linkOut) {
    const reason = `${named(linkOut)} is a link that came with the repository and leads out of the project.`;
    return refused(decision.rule, reason, 'Tell the person.');
  }

  if (change.action === 'edit' && !facts.exists) {
    // An edit cannot create a file, so it follows an earlier write's redirect if there is one, and is otherwise left
    // alone.
    const forwarded = followRedirect(guard.workspace, agent.id, target.file);
    const inActiveSession =
      forwarded !== undefined && active && within(writableSessionDir, forwarded) !== undefined;
    if (!inActiveSession) return judged;
    const there = judgeWrite(callContext, { ...change, path: forwarded }, cwd);
    return there.refusal ? there : { ...judged, forwarded };
  }
  if (decision.verdict === 'redirect') {
    const wanted = path.join(writableSessionDir, decision.to);
    const link = linkOnWayTo(path.dirname(wanted));
    if (!link) return { ...judged, wanted };
    const reason = `It belongs in the session, but ${named(link)} is a link.`;
    return refused(decision.rule, reason, 'Tell the person.');
  }

  if (!target.relative || change.action === 'mkdir') return judged;
  const mayHoldFiles = removing && !lstatOf(target.file)?.isFile();
  const claim = blockingClaim(callContext.claims(), agent.id, target.relative, mayHoldFiles);
  const advice = 'Work on something else until it is released.';
  return claim ? refused('claimed', describeClaim(claim, guard.now()), advice) : judged;
}

/** Where the change would go if it is redirected, without reserving that name. */
export function destinationOf(
  callContext: CallContext,
  { change, file, wanted, forwarded, rule }: Judgement,
): string | undefined {
  if (wanted === undefined || change.action === 'mkdir') return wanted ?? forwarded;
  const request = { agent: callContext.agent.id, from: file, to: wanted, rule };
  return previewRedirect(callContext.guard.workspace, request);
}
