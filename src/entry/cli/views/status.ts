import path from 'node:path';
import { shortName } from '../../../agents/identity.js';
import type { Claim } from '../../../claims/rules.js';
import type { Advice } from '../../../insight/advice.js';
import type { AgentStatus, Status } from '../../../insight/status.js';
import { COMMIT_ADVICE } from '../../../install/in-git.js';
import { asString } from '../../../lib/json.js';
import { andMore, inlineList, oneLine } from '../../../lib/text.js';
import { formatDuration } from '../../../lib/time.js';
import { OUTCOME_WORDS, outcomeOf } from '../../../sessions/outcome.js';
import type { Session } from '../../../sessions/session.js';
import { ARTIFACTS_FOLDER } from '../../../workspace/layout.js';
import { shownFolder } from '../../../workspace/paths.js';
import type { Paint } from '../terminal.js';
import { block, table } from './layout.js';

/** Row limits, so that the status fits one screen. `--json` has everything. */
const MAX = { agents: 8, claims: 4, destroyed: 4, problems: 4 };

type Ago = (moment: string | undefined) => string;

export function statusScreen(status: Status, now: Date, paint: Paint): string {
  const { active, previous, agents, claims, problems, hooksPaused, advice } = status;
  const ago: Ago = (moment) => {
    const age = now.getTime() - Date.parse(moment ?? '');
    return Number.isNaN(age) ? 'at an unknown time' : `${formatDuration(age)} ago`;
  };
  const claimRows = claims.map((claim) => claimRow(claim, now));
  const lossRows = status.destroyed.map(({ at, files, undo }) => [
    ago(at),
    oneLine(inlineList([...new Set(files.map((file) => file.path))], 3), 60),
    undo,
  ]);
  const faults = problems.map(({ message, remedy }) => [
    oneLine(remedy ? `${message} ${remedy}` : message, 600),
  ]);
  return [
    active ? activeBlock(active, status.lastActivity, ago, paint) : noSessionBlock(previous, ago, paint),
    hooksPaused && paint('yellow', 'The hooks are paused on this machine, so agents are not guarded.'),
    status.hooksUncommitted && paint('yellow', COMMIT_ADVICE),
    agents.length > 0 && agentsBlock(agents, ago, paint),
    claims.length > 0 && block(paint, 'Claims', bounded(claimRows, MAX.claims)),
    lossRows.length > 0 && block(paint, 'Destroyed and not restored', bounded(lossRows, MAX.destroyed)),
    problems.length > 0 && block(paint, paint('red', 'Problems'), bounded(faults, MAX.problems)),
    block(paint, 'Next', table(advice.map(adviceRow))),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function bounded(rows: string[][], most: number): string {
  return [table(rows.slice(0, most)), ...andMore(rows.length - most)].join('\n');
}

function activeBlock(session: Session, lastActivity: string | undefined, ago: Ago, paint: Paint): string {
  const handoff = asString(session.metadata.handoff);
  const rows = [
    ...(session.defect ? [['Metadata', 'cannot be read, so it counts as active until it is repaired']] : []),
    ['Topic', oneLine(session.topic, 200)],
    ['Started', `${ago(session.createdAt)}, last activity ${ago(lastActivity)}`],
    ...(handoff ? [['Handoff', oneLine(handoff, 66)]] : []),
    ['Artifacts', oneLine(shownFolder(session.path, ARTIFACTS_FOLDER), 4096)],
  ];
  return block(paint, `${paint('green', 'Active:')} ${oneLine(session.id, 255)}`, table(rows));
}

function noSessionBlock(previous: Session | undefined, ago: Ago, paint: Paint): string {
  const heading = 'No session is active.';
  if (!previous) return paint('bold', heading);
  const outcome = outcomeOf(previous);
  const how = outcome === 'unknown' ? 'ended' : OUTCOME_WORDS[outcome];
  return block(paint, heading, `The last was ${oneLine(previous.id, 255)}, ${how} ${ago(previous.endedAt)}.`);
}

function agentsBlock(agents: AgentStatus[], ago: Ago, paint: Paint): string {
  // Live agents come first, so that the row limit cuts those who have left.
  const live = agents.filter((agent) => agent.live);
  const gone = agents.filter((agent) => !agent.live).reverse();
  const rows = [...live, ...gone].map((agent) => agentRow(agent, ago));
  const head = ['agent', 'parent', 'state', 'last seen', 'files', 'last file', 'task'];
  const heading = `Agents: ${live.length} live of ${agents.length}`;
  return block(paint, heading, bounded([head, ...rows], MAX.agents + 1));
}

function agentRow(agent: AgentStatus, ago: Ago): string[] {
  const { name, parent, state, failure, lastSeen, filesWritten, lastFile, task, label } = agent;
  const cells = [
    name,
    parent ? shortName(parent) : '-',
    state === 'failed' && failure ? `failed (${failure.reason})` : state,
    ago(lastSeen),
    filesWritten.length,
    lastFile ? path.basename(lastFile) : '-',
  ];
  return [...cells.map((cell) => oneLine(String(cell), 32)), oneLine(task ?? label ?? '-', 40)];
}

function claimRow({ glob, holder, expiresAt, reason = '' }: Claim, now: Date): string[] {
  const left = `${formatDuration(Date.parse(expiresAt) - now.getTime())} left`;
  return [oneLine(glob, 40), oneLine(shortName(holder), 32), left, oneLine(reason, 40)];
}

function adviceRow({ command, why }: Advice): string[] {
  return command ? [oneLine(command, 400), why] : [why];
}
