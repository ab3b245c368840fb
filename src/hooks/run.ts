import { guardFor } from '../agents/guard.js';
import { underExec } from '../agents/identity.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { HOSTS } from '../hosts/registry.js';
import { type Caller, currentCaller, limitTime, NeedsOwnProcess, onBehalfOf } from '../lib/caller.js';
import type { Environment } from '../lib/environment.js';
import { asGuardError } from '../lib/errors.js';
import { parseObject } from '../lib/json.js';
import { printable, withNamesQuoted } from '../lib/text.js';
import { isStateReadOnly } from '../workspace/files.js';
import { oddSessionNames, refusedMainLink } from '../workspace/foreign-state.js';
import { areHooksOff } from '../workspace/hooks-off.js';
import { linkError } from '../workspace/own-folders.js';
import type { Notice } from '../workspace/store.js';
import { findGuarded, usableConfig, type Workspace } from '../workspace/workspace.js';
import { combine } from './call.js';
import { handleEvent } from './handle.js';
import { handleOnce } from './repeats.js';
import { isFirstWarning, prepareState } from './state-access.js';

/** Clients wait 30 s for a hook. The rest is for starting it, and for the work that follows its last wait. */
const HOOK_MS = 25_000;
/** A client that is quitting or was interrupted waits far less: Codex, 3 s. */
const STOPPING_MS = 2000;

const OTHER_RELEASE = 'session-guard: the wiring is from another release. Run: session-guard init';

/**
 * From a client's payload to the text to print. If the guard fails, the tool runs. It throws only `NeedsOwnProcess`,
 * for a forwarded call. A process that serves another's hook passes that one's `env` and `caller`. `otherRelease`
 * says that the shim which started the hook is not this release's.
 */
export function runHook(
  hostName: string,
  payloadText: string,
  env: Environment,
  { otherRelease, ...caller }: Partial<Caller> & { otherRelease?: boolean } = {},
): Promise<string> {
  const { cwd = process.cwd(), pid = process.pid, deadline = Infinity } = caller;
  const answer = (): Promise<string> => answerHook(hostName, payloadText, env, otherRelease);
  return onBehalfOf({ ...caller, cwd, pid, deadline }, env, answer);
}

async function answerHook(
  hostName: string,
  payloadText: string,
  env: Environment,
  otherRelease = false,
): Promise<string> {
  const payload = parseObject(payloadText.replace(/^\ufeff/, '')) ?? {};
  const host =
    HOSTS.find((known) => known.recognises?.(payload, env)) ?? HOSTS.find(({ name }) => name === hostName);
  if (!host) return '';
  let event: HookEvent | undefined;
  let verdict: Verdict = {};
  try {
    event = host.parse(payload, env);
    if (event) {
      if (currentCaller().forwarded && needsPersonsAuthority(event)) throw new NeedsOwnProcess();
      limitTime(isStopping(event) ? STOPPING_MS : HOOK_MS);
      verdict = await guardEvent({ ...event, agent: underExec(event.agent, env) }, env, payloadText);
    }
  } catch (error) {
    if (error instanceof NeedsOwnProcess) throw error;
    verdict = { notice: failure(error) };
  }
  // Another release's shim may pass a payload in a way that this one cannot read.
  const isStart = event?.kind === 'agent-start' && !event.agent.parent;
  if (otherRelease && (isStart || Object.keys(payload).length === 0))
    verdict = combine(verdict, { notice: OTHER_RELEASE });
  const answer = host.answer(reworded(verdict, printable), event, payload);
  return [answer ?? []]
    .flat()
    .map((line) => JSON.stringify(line))
    .join('\n');
}

function isStopping(event: HookEvent): boolean {
  return event.kind === 'turn-end'
    ? Boolean(event.interrupted)
    : event.kind === 'agent-end' && !event.agent.parent;
}

/**
 * Whether the event could act with a person's authority: a slash command, or a command that needs their approval. Both
 * depend on the hook's real process ancestry.
 */
function needsPersonsAuthority(event: HookEvent): boolean {
  if (event.kind === 'typed-command') return true;
  const tool = event.kind === 'before-tool' && event.attended ? event.call : undefined;
  return tool?.kind === 'shell' && /closeout|pause/.test(tool.command);
}

/** Applies `reword` to every text of the verdict that a model or a person will read. */
function reworded(verdict: Verdict, reword: (text: string) => string): Verdict {
  const { context, notice, refuse, ask } = verdict;
  return {
    ...verdict,
    ...(context && { context: reword(context) }),
    ...(notice && { notice: reword(notice) }),
    ...(refuse && { refuse: reword(refuse) }),
    ...(ask && { ask: { ...ask, reason: reword(ask.reason) } }),
  };
}

function failure(error: unknown): string {
  return `session-guard failed, so this call was not checked: ${asGuardError(error).message}`;
}

async function guardEvent(event: HookEvent, env: Environment, payload: string): Promise<Verdict> {
  // An agent that has wandered out of the workspace can still write into it.
  const from = (start?: string): Workspace | undefined => (start ? findGuarded(start, env) : undefined);
  const workspace = from(event.cwd) ?? from(event.launchDir) ?? from(env.SESSION_GUARD_ROOT);
  if (!workspace) return {};
  if (areHooksOff(workspace)) {
    return event.kind === 'typed-command'
      ? { refuse: 'session-guard is paused here. Use a terminal, or run: session-guard on' }
      : {};
  }

  const verdict = await guardIn(workspace, event, env, payload);
  return reworded(verdict, (text) => withNamesQuoted(text, oddSessionNames(workspace, true)));
}

async function guardIn(
  workspace: Workspace,
  event: HookEvent,
  env: Environment,
  payload: string,
): Promise<Verdict> {
  const warning = prepareState(workspace);
  const writable = !isStateReadOnly(workspace.state);
  const notices: Verdict[] = [];
  const conversation = event.agent.parent ?? event.agent.id;
  const warn = (notice: string): void => {
    if (isFirstWarning(workspace, conversation, notice)) notices.push({ notice });
  };
  if (warning) warn(`session-guard: ${warning}`);
  const link = writable && event.kind === 'agent-start' && refusedMainLink(workspace);
  if (link) warn(`session-guard: ${linkError(link).message}`);
  const onNotice = ({ kind, message }: Notice): void => {
    // If `state/` is read-only, that has just been reported, and every failed write would only repeat it.
    if (kind === 'warning' && writable) warn(`session-guard: ${message}`);
    if (kind === 'idle-closed') notices.push({ notice: `session-guard: ${message}` });
  };
  try {
    const config = usableConfig(workspace, (message) => warn(`session-guard: ${message}`));
    const actor = { kind: 'agent', agent: event.agent } as const;
    const guard = guardFor(workspace, { cwd: event.cwd, env, config, onNotice, actor });
    const handle = (): Promise<Verdict> => handleEvent(guard, event);
    return combine(await (writable ? handleOnce(workspace, event, payload, handle) : handle()), ...notices);
  } catch (error) {
    if (error instanceof NeedsOwnProcess) throw error;
    warn(failure(error));
    return combine(...notices);
  }
}
