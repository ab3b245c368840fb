// A host with an env file runs one script before the commands of every agent in a conversation. After a pause those
// agents can be in different sessions, so before each command the hook tells the script which one is meant.
import path from 'node:path';
import { allowFastPath } from '../agents/presence.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { HOSTS } from '../hosts/registry.js';
import { agentsOfConversation, pausedSessionOf } from '../sessions/paused-turns.js';
import { variablesFor } from '../sessions/variables.js';
import { exists, makeFolder, readText, removeFile, replaceFile } from '../workspace/files.js';
import { fileKey } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { withVariables } from './command-variables.js';
import type { Observer } from './observer.js';

const NAMES_VARIABLE = /ACTIVE_SESSION_ID|SESSION_ARTIFACTS_DIR/;

const conversationOf = ({ id, parent }: AgentIdentity): string => parent ?? id;

/** While this file exists, the conversation's script reads it in place of the pointer. */
export function overrideFile({ state }: Workspace, agent: AgentIdentity): string {
  return path.join(state, 'variables', fileKey(conversationOf(agent)));
}

export function hasSharedOverride({ guard, agent }: CallContext): boolean {
  return exists(overrideFile(guard.workspace, agent));
}

export const sharedVariables: Observer = {
  // A command that the person types in the client has no hook.
  prompt: (callContext) => void setOverride(callContext),
  'before-tool'(callContext, { call }, { ask }) {
    if (call.kind !== 'shell' || !HOSTS.find(({ name }) => name === callContext.agent.host)?.hasEnvFile)
      return undefined;
    setOverride(callContext);
    if (call.dialect) {
      // The host runs its script before Bash only, so PowerShell has the variables from nowhere else.
      if (!NAMES_VARIABLE.test(call.command.toUpperCase())) return undefined;
      const command = withVariables(
        { ...call, command: ask?.command ?? call.command },
        variablesOf(callContext),
      );
      return ask ? { ask: { ...ask, command } } : { command };
    }
    // Another agent's hook can change the file before this command starts. Only a command that spells a variable
    // is rewritten, since a rewritten one no longer matches the person's permission rules.
    if (ask || !NAMES_VARIABLE.test(call.command) || !isConversationSplit(callContext)) return undefined;
    return { command: withVariables(call, variablesOf(callContext)) };
  },
};

function setOverride({ guard, agent, active }: CallContext): void {
  const file = overrideFile(guard.workspace, agent);
  if (active?.status !== 'paused') {
    if (exists(file)) removeFile(file);
  } else if (readText(file) !== `${active.id}\n`) {
    makeFolder(path.dirname(file));
    replaceFile(file, `${active.id}\n`);
    // The others' next commands must reach the hook, which sets the file for them.
    for (const { id } of agentsOfConversation(guard, conversationOf(agent)))
      allowFastPath(guard.workspace, id, new Date(0));
  }
}

function isConversationSplit({ guard, agent, active, workspaceActive }: CallContext): boolean {
  return agentsOfConversation(guard, conversationOf(agent))
    .filter(({ id, ended }) => id !== agent.id && !ended)
    .some(
      (other) =>
        (pausedSessionOf(guard.workspace, other, workspaceActive?.id) ?? workspaceActive)?.id !== active?.id,
    );
}

function variablesOf({ guard, active }: CallContext): Record<string, string | undefined> {
  const { ACTIVE_SESSION_ID, SESSION_ARTIFACTS_DIR } = active ? variablesFor(guard.workspace, active) : {};
  return { ACTIVE_SESSION_ID, SESSION_ARTIFACTS_DIR };
}
