import { asGuardError, GuardError } from '../../lib/errors.js';
import { uniqueToken } from '../../workspace/files.js';
import { noteMainCheckout } from '../../workspace/git/worktree.js';
import type { Store } from '../../workspace/store.js';
import { stateFile, type Workspace } from '../../workspace/workspace.js';
import { recordEvents } from '../events.js';
import { isPointerFresh, pointerFile, readPointer, readUnsettled, unsettledFile } from '../pointer.js';
import type { SessionScan } from '../scan.js';
import { scanSessions } from '../store.js';
import { Fence } from './fence.js';
import { type Intent, intentFile, readIntent, type Step, serialiseIntent } from './intent.js';
import { abandonedLeftovers } from './leftovers.js';
import { acquireLock } from './lock.js';
import { checkSteps } from './preflight.js';
import { applyIntent, syncIntent } from './steps.js';

const MAX_ATTEMPTS = 200;
const NOTABLE_WAIT_MS = 50;

type PutStep = Extract<Step, { do: 'put' }>;

export interface Plan<T> {
  result: T;
  steps?: Step[];
  /** The active session once the steps are done, or null for none. Leave it out if that does not change. */
  active?: string | null;
}

/**
 * The only way to change which session is active. `plan` reads what it needs and says what should change;
 * it may run more than once, so it must change nothing itself. `scan` reads every session's metadata afresh.
 */
export async function transact<T>(
  store: Store,
  operation: string,
  plan: (scan: () => SessionScan) => Plan<T>,
): Promise<T> {
  const { workspace } = store;
  noteMainCheckout(workspace.root);
  let committed: { result: T } | undefined;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const staging = stateFile(workspace, 'staging');
    const onWait = (): void => announceWait(store, staging);
    const lock = await acquireLock(stateFile(workspace, 'commit'), onWait, attempt);
    let fence: Fence | undefined;
    try {
      fence = new Fence(staging, operation);
      const finished = await finishPending(workspace, fence);
      // Fenced out after committing: the operation is done, by this process or by the one that took over.
      if (committed) return committed.result;
      if (finished) store.notify({ kind: 'recovered', message: `Finished an interrupted ${finished}.` });
      for (const leftover of abandonedLeftovers(workspace, fence.now())) fence.remove(leftover);

      let scanned: SessionScan | undefined;
      const scan = (): SessionScan => (scanned ??= scanSessions(workspace));
      const { result, steps = [], active } = planFenced(fence, () => plan(scan));
      if (lock.waitedMs > NOTABLE_WAIT_MS && scanned?.active) {
        const ms = Math.round(lock.waitedMs);
        recordEvents(store, scanned.active, { type: 'lock-wait', reason: operation, ms });
      }
      // Record an outside change before moving the pointer, since the old pointer is the only evidence of it.
      const pointerSteps = [
        scanned && unsettledStep(workspace, active === undefined ? scanned.unsettled : undefined),
        pointerStep(workspace, activeIdAfter(scanned, steps, active)),
      ].filter((step) => step !== undefined);
      if (steps.length === 0) {
        for (const { path, text } of pointerSteps) fence.publish(path, text);
        return result;
      }
      planFenced(fence, () => checkSteps(workspace, steps));
      const intent = {
        id: uniqueToken(),
        operation,
        at: store.now().toISOString(),
        steps: [...steps, ...pointerSteps],
      };
      fence.publish(intentFile(workspace), serialiseIntent(workspace, intent));
      committed = { result };
      await finish(workspace, fence, intent);
      return result;
    } catch (error) {
      if (error !== START_OVER && !fence?.explains(error)) throw error;
    } finally {
      fence?.leave();
      await lock.release();
    }
  }
  throw new GuardError('io', `Other writers kept interrupting this ${operation}. Run it again.`);
}

const START_OVER = Symbol('start over');

/** A writer that was fenced out may have read another's half-done work, so its result or error is discarded. */
function planFenced<T>(fence: Fence, plan: () => T): T {
  let planned: T;
  try {
    planned = plan();
  } catch (error) {
    throw fence.isHeld() ? error : START_OVER;
  }
  if (!fence.isHeld()) throw START_OVER;
  return planned;
}

/** Returns the name of the operation that was pending, if one was. */
async function finishPending(workspace: Workspace, fence: Fence): Promise<string | undefined> {
  const intent = readIntent(workspace);
  if (!intent) return undefined;
  await finish(workspace, fence, intent, () => syncIntent(workspace.root, intent));
  return intent.operation;
}

async function finish(workspace: Workspace, fence: Fence, intent: Intent, sync?: () => void): Promise<void> {
  try {
    await applyIntent(fence, intent);
    sync?.();
    fence.retract(intentFile(workspace));
  } catch (cause) {
    if (fence.explains(cause)) throw START_OVER;
    const { code, message, hints, facts } = asGuardError(cause);
    const pending = `The ${intent.operation} is on record. The next command that changes state finishes it.`;
    throw new GuardError(code, message, { hints: [...hints, pending], facts, cause });
  }
}

/** An empty pointer says that no session is active, so it must keep naming a damaged one that counts as active. */
function activeIdAfter(
  scanned: SessionScan | undefined,
  steps: Step[],
  planned: string | null | undefined,
): string | null | undefined {
  if (!scanned) return planned;
  const stillDamaged = scanned.damaged.find(
    ({ path }) => !steps.some((step) => step.do === 'metadata' && step.path === path),
  );
  return (planned === undefined ? scanned.active?.id : planned) ?? stillDamaged?.id ?? null;
}

/** The step that updates the pointer, if it needs one. `id` is undefined if the plan did not read the sessions. */
function pointerStep(workspace: Workspace, id: string | null | undefined): PutStep | undefined {
  if (id === undefined) return undefined;
  const current = readPointer(workspace) === (id ?? '') && (id !== null || isPointerFresh(workspace));
  return current ? undefined : { do: 'put', path: pointerFile(workspace), text: `${id ?? ''}\n` };
}

/**
 * Updates `state/unsettled`. A plan that sets `active` clears it; an agent's plan to open a session is refused
 * earlier.
 */
function unsettledStep(workspace: Workspace, session: string | undefined): PutStep | undefined {
  if (readUnsettled(workspace) === session) return undefined;
  return { do: 'put', path: unsettledFile(workspace), text: JSON.stringify({ session }) };
}

function announceWait(store: Store, staging: string): void {
  const [holder] = Fence.holders(staging);
  const message = `Waiting for the workspace lock, held by another session-guard ${holder ?? 'command'}. If that has died, this takes a few seconds.`;
  store.notify({ kind: 'waiting', message });
}
