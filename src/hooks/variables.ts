// Gives an agent's shells the variables of the session that it works in. A client either asks for them, or runs one
// script before the commands of every agent in a conversation. After a pause those agents can be in different
// sessions, so before each command the hook tells the script which one is meant.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentIdentity, Verdict } from '../hosts/hook-event.js';
import { HOSTS } from '../hosts/registry.js';
import { powerShellQuote, shellQuote } from '../lib/text.js';
import { agentsOfConversation, pausedSessionOf } from '../sessions/paused-turns.js';
import { pointerFile } from '../sessions/pointer.js';
import { variablesFor } from '../sessions/variables.js';
import { makeFolder, readText, removeFile, replaceFile } from '../workspace/files.js';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';
import { linkOnWayTo } from '../workspace/own-folders.js';
import { fileKey } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Call } from './call.js';

const NAMES_VARIABLE = /ACTIVE_SESSION_ID|SESSION_ARTIFACTS_DIR/;
/** With no session the values are empty, not left out, because the client's own environment may hold stale ones. */
const NO_SESSION = { ACTIVE_SESSION_ID: '', SESSION_ARTIFACTS_DIR: '' };

const conversationOf = ({ id, parent }: AgentIdentity): string => parent ?? id;

/** For a client that sets its shell's variables itself: they are sent when it asks, or when they may have changed. */
export function variablesForHost({ guard, active, known, event: { kind, keepsVariables } }: Call): Verdict {
  const mayHaveChanged = kind === 'agent-start' || kind === 'prompt' || known?.session !== (active?.id ?? '');
  if (keepsVariables ? !mayHaveChanged : kind !== 'shell-env') return {};
  return { env: active ? variablesFor(guard.workspace, active) : NO_SESSION };
}

/**
 * The client caches this text and runs it before every command. Reading the pointer then, instead of naming
 * a session now, keeps the variables right when the session starts or changes in mid-conversation.
 */
export function installEnvironment(workspace: Workspace, agent: AgentIdentity, envFile: string): void {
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

/** While this file exists, the conversation's script reads it in place of the pointer. */
function overrideFile({ state }: Workspace, agent: AgentIdentity): string {
  return path.join(state, 'variables', fileKey(conversationOf(agent)));
}

export function setOverride({ guard, agent, active }: Call): void {
  const file = overrideFile(guard.workspace, agent);
  if (active?.status !== 'paused') removeFile(file);
  else if (readText(file) !== `${active.id}\n`) {
    makeFolder(path.dirname(file));
    replaceFile(file, `${active.id}\n`);
  }
}

/** For a client that runs the script: prepares it for this command, and rewrites a command that it cannot serve. */
export function variablesForCommand(call: Call<'before-tool'>, ask: Verdict['ask']): Verdict {
  const tool = call.event.call;
  if (tool.kind !== 'shell' || !HOSTS.find(({ name }) => name === call.agent.host)?.hasEnvFile) return {};
  setOverride(call);
  if (tool.dialect) {
    // The client runs its script before Bash only, so PowerShell has the variables from nowhere else.
    if (!NAMES_VARIABLE.test(tool.command.toUpperCase())) return {};
    const command = withVariables({ ...tool, command: ask?.command ?? tool.command }, variablesOf(call));
    return ask ? { ask: { ...ask, command } } : { command };
  }
  // Another agent's hook can change the file before this command starts. Only a command that spells a variable
  // is rewritten, since a rewritten one no longer matches the person's permission rules.
  if (ask || !NAMES_VARIABLE.test(tool.command) || !isConversationSplit(call)) return {};
  return { command: withVariables(tool, variablesOf(call)) };
}

function isConversationSplit({ guard, agent, active, workspaceActive }: Call): boolean {
  return agentsOfConversation(guard, conversationOf(agent))
    .filter(({ id, ended }) => id !== agent.id && !ended)
    .some(
      (other) =>
        (pausedSessionOf(guard.workspace, other, workspaceActive?.id) ?? workspaceActive)?.id !== active?.id,
    );
}

function variablesOf({ guard, active }: Call): Record<string, string | undefined> {
  const { ACTIVE_SESSION_ID, SESSION_ARTIFACTS_DIR } = active ? variablesFor(guard.workspace, active) : {};
  return { ACTIVE_SESSION_ID, SESSION_ARTIFACTS_DIR };
}

/** A command that first sets these environment variables, in its own language. An undefined one is removed. */
export function withVariables(
  { command, dialect }: { command: string; dialect?: 'powershell' | undefined },
  variables: Record<string, string | undefined>,
): string {
  const statements = Object.entries(variables).map(([name, value]) => {
    if (dialect) return `$env:${name} = ${value === undefined ? '$null' : powerShellQuote(value)}`;
    return value === undefined ? `unset ${name}` : `export ${name}=${shellQuote(value)}`;
  });
  return [...statements, command].join('; ');
}
