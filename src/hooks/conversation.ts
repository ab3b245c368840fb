import fs from 'node:fs';
import path from 'node:path';
import { noteLaunch } from '../agents/launches.js';
import type { AgentIdentity, Verdict } from '../hosts/hook-event.js';
import { shellQuote } from '../lib/text.js';
import { staleIdMessage } from '../sessions/active.js';
import { pointerFile } from '../sessions/pointer.js';
import { problemsOf } from '../sessions/scan.js';
import { scanSessions } from '../sessions/store.js';
import { isWatchlistFresh, writeWatchlist } from '../sessions/watched-sessions.js';
import { briefing, DAMAGED_BRIEFING, NO_SESSION_BRIEFING } from '../spawn/briefing.js';
import { readText } from '../workspace/files.js';
import { dropOldNotes } from '../workspace/housekeeping.js';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';
import { linkOnWayTo } from '../workspace/own-folders.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import type { EventOf, Observer } from './observer.js';
import { overrideFile } from './shared-variables.js';
import { combine } from './verdicts.js';

export const conversationStart: Observer = {
  'agent-start': startConversation,
  // A command left running in the background can make a session folder after its own call was checked.
  prompt: ({ guard }) => reportSessionProblems(guard.workspace),
};

function startConversation(
  { guard, active, agent }: CallContext,
  { envFile, keepsVariables }: EventOf<'agent-start'>,
): Verdict {
  if (envFile) installEnvironment(guard.workspace, agent, envFile);
  if (agent.parent) return {};
  noteLaunch(guard.workspace, guard.env);
  dropOldNotes(guard.workspace);
  const stale = staleIdMessage(guard, active);
  const staleNote = stale === undefined ? undefined : `session-guard: ${stale}`;
  // Where the variable cannot be put right, the model must know not to trust it.
  return combine(reportSessionProblems(guard.workspace), {
    notice: staleNote,
    context: envFile || keepsVariables ? undefined : staleNote,
  });
}

export function briefingFor({ active, damaged, writableSessionDir = '' }: CallContext): string {
  if (damaged) return DAMAGED_BRIEFING;
  return active ? briefing(active, path.join(writableSessionDir, ARTIFACTS_FOLDER)) : NO_SESSION_BRIEFING;
}

/**
 * The host caches this text and runs it before every command. Reading the pointer then, instead of naming
 * a session now, keeps the variables right when the session starts or changes in mid-conversation.
 */
function installEnvironment(workspace: Workspace, agent: AgentIdentity, envFile: string): void {
  // If `state/` is a link, the pointer in it may have come with a clone.
  if (linkOnWayTo(workspace.state)) return;
  const read = (file: string): string =>
    `{ [ ! -L ${shellQuote(file)} ] && IFS= read -r ACTIVE_SESSION_ID < ${shellQuote(file)}; }`;
  const override = overrideFile(workspace, agent);
  const script = `
export SESSION_GUARD_ROOT=${shellQuote(workspace.root)}
if { [ ! -L ${shellQuote(path.dirname(override))} ] && ${read(override)} || ${read(pointerFile(workspace))}; } 2>/dev/null && [ -n "$ACTIVE_SESSION_ID" ]; then
  export ACTIVE_SESSION_ID SESSION_ARTIFACTS_DIR=${shellQuote(workspace.sessions)}"/$ACTIVE_SESSION_ID/${ARTIFACTS_FOLDER}"
else
  unset ACTIVE_SESSION_ID SESSION_ARTIFACTS_DIR
fi
`;
  if (readText(envFile)?.includes(script)) return;
  fs.mkdirSync(path.dirname(envFile), { recursive: true });
  fs.appendFileSync(envFile, script);
}

/** Looks at every session, but only if folders have come or gone since the last look. */
function reportSessionProblems(workspace: Workspace): Verdict {
  if (isWatchlistFresh(workspace)) return {};
  const scanned = scanSessions(workspace);
  writeWatchlist(workspace, scanned.sessions);
  const [problem] = problemsOf(scanned, undefined);
  return problem ? { notice: `session-guard: ${problem.message} See: session-guard doctor` } : {};
}
