import { type Environment, underExec } from '../../core/agents.js';
import { type Config, DEFAULT_CONFIG } from '../../core/config.js';
import { asGuardError } from '../../core/errors.js';
import type { HookEvent, Verdict } from '../../core/hook-event.js';
import { objectOf, parseObject } from '../../core/json.js';
import { stringifyEchoing } from '../../core/json-echo.js';
import { printable } from '../../core/text.js';
import { HOSTS } from '../../hosts/registry.js';
import { createNote } from '../../store/files.js';
import { quickHash } from '../../store/paths.js';
import { isPaused } from '../../store/pause.js';
import type { Notice } from '../../store/transaction.js';
import { findGuarded, readConfig, stateFile, type Workspace } from '../../store/workspace.js';
import { guardFor } from '../guard.js';
import { handleEvent } from './handle.js';
import { combine } from './verdicts.js';

/** From a host's payload to the text to print. It never throws: if the guard fails, the tool runs. */
export async function runHook(hostName: string, payloadText: string, env: Environment): Promise<string> {
  const payload = parseObject(payloadText.replace(/^\ufeff/, '')) ?? {};
  const host =
    HOSTS.find((known) => known.recognises?.(payload, env)) ?? HOSTS.find(({ name }) => name === hostName);
  if (!host) return '';
  let event: HookEvent | undefined;
  let verdict: Verdict = {};
  try {
    event = host.parse(payload, env);
    if (event) verdict = await guardEvent({ ...event, agent: underExec(event.agent, env) }, env);
  } catch (error) {
    verdict = { notice: failure(error) };
  }
  const answer = host.answer(
    verdict.notice ? { ...verdict, notice: printable(verdict.notice) } : verdict,
    event,
    payload,
  );
  return answer ? stringifyEchoing(answer, objectOf(payload.tool_input), payloadText) : '';
}

function failure(error: unknown): string {
  return `session-guard failed, so this call was not checked: ${asGuardError(error).message}`;
}

async function guardEvent(event: HookEvent, env: Environment): Promise<Verdict> {
  // An agent that has wandered out of the workspace can still write into it.
  const starts = [event.cwd, event.launchDir, env.SESSION_GUARD_ROOT];
  const workspace = starts.reduce<Workspace | undefined>(
    (found, start) => found ?? (start ? findGuarded(start, env) : undefined),
    undefined,
  );
  if (!workspace) return {};
  if (isPaused(workspace)) {
    return event.kind === 'typed-command'
      ? { refuse: 'session-guard is paused here. Use a terminal, or run: session-guard on' }
      : {};
  }

  const notices: Verdict[] = [];
  const conversation = event.agent.parent ?? event.agent.id;
  const warn = (notice: string): void => {
    if (isFirstWarning(workspace, conversation, notice)) notices.push({ notice });
  };
  const onNotice = ({ kind, message }: Notice): void => {
    if (kind === 'warning') warn(`session-guard: ${message}`);
    if (kind === 'idle-closed') notices.push({ notice: `session-guard: ${message}` });
  };
  try {
    const config = usableConfig(workspace, warn);
    const guard = guardFor(workspace, {
      cwd: event.cwd,
      env,
      config,
      onNotice,
      actor: { kind: 'agent', agent: event.agent },
    });
    return combine(await handleEvent(guard, event), ...notices);
  } catch (error) {
    warn(failure(error));
    return combine(...notices);
  }
}

/** A typo in the config must not switch the guard off, nor turn on what the config may have turned off. */
function usableConfig(workspace: Workspace, warn: (notice: string) => void): Config {
  try {
    return readConfig(workspace);
  } catch (error) {
    warn(
      `session-guard: ${asGuardError(error).message} Until that is fixed the default rules apply, and conversations wait to be recorded.`,
    );
    return { ...DEFAULT_CONFIG, idleTimeout: Infinity, history: false };
  }
}

/** A fault would otherwise be reported on every call. Digits and temporary names do not make it a new one. */
function isFirstWarning(workspace: Workspace, conversation: string, notice: string): boolean {
  try {
    const key = quickHash(conversation + notice.replace(/'[^']*'|\d+/g, ''));
    return createNote(stateFile(workspace, 'warned', key), {});
  } catch {
    return true;
  }
}
