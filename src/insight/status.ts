import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { type AgentPresence, type AgentState, isLive, shortName, stateOf } from '../agents/identity.js';
import { lastSignOfLife, readAgents } from '../agents/presence.js';
import { locateRecord } from '../changes/store/location.js';
import { listClaims } from '../claims/operations.js';
import type { Claim } from '../claims/rules.js';
import { currentTask } from '../continuity/current-task.js';
import { digestOf } from '../continuity/digest.js';
import { userTarget } from '../install/target.js';
import { ignoringErrors } from '../lib/errors.js';
import { type DestroyedWork, unrestoredWork } from '../protect/unrestored.js';
import { serverOf } from '../server/control.js';
import { noticeStaleId } from '../sessions/active.js';
import { damagedError } from '../sessions/refusals.js';
import { countsAsActive } from '../sessions/scan.js';
import type { Session } from '../sessions/session.js';
import { lastLogOrMetadataWrite, scanSessions } from '../sessions/store.js';
import { exists, statOf } from '../workspace/files.js';
import { areHooksOff } from '../workspace/hooks-off.js';
import { GUARD_DIR } from '../workspace/layout.js';
import { type Advice, adviceFor, sessionProblems } from './advice.js';
import type { WiringProblem } from './check-wiring.js';
import { wiringProblems } from './wiring-problems.js';

export interface AgentStatus extends AgentPresence {
  /** The short id that every command shows and accepts. */
  name: string;
  state: AgentState;
  /** The start of what it was last asked, masked. */
  task?: string;
  /** The last of `filesWritten` that it changed. */
  lastFile?: string;
  live: boolean;
  /** The files in which its work stands, committed or not. Relative to the checkout. */
  filesWritten: string[];
}

export interface Status {
  /** It has a `defect` if it counts as active only because its metadata cannot be read. */
  active?: Session;
  /** The time of the last agent call or event. Files that a person edited by hand are not counted. */
  lastActivity?: string;
  agents: AgentStatus[];
  claims: Claim[];
  /** Destroyed work that nobody has restored, newest first. */
  destroyed: DestroyedWork[];
  /** The newest finished session, when none is active. */
  previous?: Session;
  hooksPaused: boolean;
  /** Whether the files that `init` wrote are still uncommitted. */
  hooksUncommitted: boolean;
  /** The hook server, if one is running. */
  server: { pid: number } | null;
  problems: WiringProblem[];
  /** What this actor might do next. */
  advice: Advice[];
}

export function status(guard: Guard): Status {
  const { workspace } = guard;
  const sessionScan = scanSessions(workspace);
  const active = countsAsActive(sessionScan);
  const newer = sessionScan.damaged.find(({ defect }) => defect?.kind === 'newer');
  if (!sessionScan.active && newer) throw damagedError(guard.actor, newer);
  noticeStaleId(guard, active);

  const problems = sessionProblems(workspace, sessionScan);
  const { problems: unguarded, uncommitted } = wiringProblems(guard);
  const vanished = unguarded.some(({ code }) => code === 'hooks-missing');
  const hooksPaused = areHooksOff(workspace);
  const previous = active ? undefined : lastEnded(sessionScan.sessions);
  const paused = lastEnded(sessionScan.sessions.filter((session) => session.status === 'paused'));
  const agents = sessionScan.active ? agentsIn(guard, sessionScan.active) : [];
  const wired = !vanished && isWired(guard);
  const hasWorkToShow = agents.length > 0 && guard.config.changes !== false;
  const hasProblems = problems.some(({ code }) => code !== 'interrupted');
  const situation = { active, previous, paused, hooksPaused, wired, hasWorkToShow, hasProblems };
  return {
    active,
    lastActivity:
      sessionScan.active &&
      new Date(Math.max(lastLogOrMetadataWrite(sessionScan.active), lastSignOfLife(workspace))).toISOString(),
    agents,
    claims: sessionScan.active ? listClaims(guard) : [],
    destroyed: ignoringErrors(() => unrestoredWork(guard)) ?? [],
    previous,
    hooksPaused,
    hooksUncommitted: uncommitted,
    server: serverOf(workspace.checkout, guard.env) ?? serverOf(workspace.root, guard.env),
    problems: [...problems, ...unguarded],
    advice: adviceFor(guard.actor, situation),
  };
}

function isWired({ workspace, env }: Guard): boolean {
  const folder = path.join(workspace.root, GUARD_DIR);
  const changedAt = statOf(folder)?.mtimeMs;
  if (changedAt === undefined) return false;
  if (exists(path.join(folder, 'hooks')) || exists(userTarget(env).hooks)) return true;
  // The plugin installs no files, so the only evidence that it runs is a recent agent. `uninstall` updates the folder's
  // time, so agents from before that do not count.
  return lastSignOfLife(workspace) >= changedAt;
}

function lastEnded(sessions: Session[]): Session | undefined {
  return sessions.reduce<Session | undefined>(
    (latest, session) => ((session.endedAt ?? '') > (latest?.endedAt ?? '') ? session : latest),
    undefined,
  );
}

function agentsIn(guard: Guard, session: Session): AgentStatus[] {
  const present = readAgents(guard.workspace).filter((agent) => agent.session === session.id);
  if (present.length === 0) return [];
  const { touches } = digestOf(guard, session, ({ workspace, env }) => locateRecord(workspace, env));
  const taskOf = currentTask(guard, session);
  return present
    .map((agent) => {
      const paths = touches.flatMap((touch) => (touch.agent === agent.id ? touch.path : []));
      return {
        ...agent,
        name: shortName(agent.id),
        state: stateOf(agent, guard.now()),
        task: taskOf(agent.id),
        lastFile: paths.at(-1),
        live: isLive(agent, guard.now()),
        filesWritten: [...new Set(paths)],
      };
    })
    .sort((a, b) => Date.parse(a.joinedAt) - Date.parse(b.joinedAt));
}
