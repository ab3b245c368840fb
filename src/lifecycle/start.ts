import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName, isIdentified } from '../agents/identity.js';
import { finishAdoption } from '../changes/adoption.js';
import { readForgotten } from '../history/forgotten/markers.js';
import { ignoringErrors } from '../lib/errors.js';
import type { JsonObject } from '../lib/json.js';
import { noticeStaleId } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { sessionFolder } from '../sessions/store.js';
import { startedMetadata } from '../sessions/transitions.js';
import { exists } from '../workspace/files.js';
import { ARTIFACT_KINDS, ARTIFACTS_FOLDER, firstFree, SUMMARY_FILE } from '../workspace/layout.js';
import { checkTopic, sessionIdFor } from '../workspace/session-id.js';
import {
  type Activation,
  type ActivationPlan,
  type ActivationRequest,
  type Approver,
  activate,
} from './activation.js';
import { adoptionSteps } from './adoption.js';
import { openingSummary } from './summary/render.js';

export interface StartOptions {
  /** Asks the person whether the active session may end. Without it, an active session refuses the start. */
  approve?: Approver;
  /** The ids of agents whose unfiled turns and changes the session takes in. By default the agent that is calling. */
  adopt?: string[];
}

export async function start(
  guard: Guard,
  topic: string,
  { approve, adopt }: StartOptions = {},
): Promise<Activation> {
  return startAndAdopt(guard, { operation: 'start', name: usableTopic(guard, topic), approve }, adopt);
}

/** The active session, started only if there is none. */
export async function ensure(guard: Guard, topic = 'work'): Promise<Activation> {
  const name = usableTopic(guard, topic);
  const activation = await startAndAdopt(guard, { operation: 'ensure', name, satisfiedBy: () => true });
  noticeStaleId(guard, activation.session);
  return activation;
}

/** The topic without any forgotten text. A damaged marker must not keep a session from starting. */
export function usableTopic({ workspace }: Guard, topic: string): string {
  checkTopic(topic);
  return ignoringErrors(() => readForgotten(workspace).blank(topic)) ?? topic;
}

async function startAndAdopt(
  guard: Guard,
  request: Omit<ActivationRequest, 'open'>,
  adopt?: string[],
): Promise<Activation> {
  const { actor } = guard;
  const agents = adopt ?? (actor.kind === 'agent' && isIdentified(actor.agent) ? [actor.agent.id] : []);
  const activation = await activate(guard, {
    ...request,
    open() {
      const { id, steps } = newSession(guard, request.name, agents.length > 0 ? { adopted: agents } : {});
      // Adopt after the metadata is written, so that a concurrent hook cannot add to the unfiled journals afterwards.
      return { id, steps: [...steps, ...adoptionSteps(guard, id, agents)] };
    },
  });
  // The session has started, whatever happens here. The next hook tries again, and warns if it fails too.
  if (activation.created && agents.length > 0) ignoringErrors(() => finishAdoption(guard));
  return activation;
}

/** Call under the lock, which is what keeps the chosen id free. */
export function newSession(guard: Guard, topic: string, moreMetadata: JsonObject = {}): ActivationPlan {
  const { workspace, actor } = guard;
  const now = guard.now();
  const taken = (name: string): boolean =>
    [false, true].some((archived) => exists(sessionFolder(workspace, name, archived).path));
  const id = firstFree(sessionIdFor(topic, now), taken);
  const folder = sessionFolder(workspace, id).path;
  const steps: Step[] = [
    { do: 'ignore', path: folder, active: true },
    ...ARTIFACT_KINDS.map((kind): Step => ({ do: 'mkdir', path: path.join(folder, ARTIFACTS_FOLDER, kind) })),
    { do: 'create', path: path.join(folder, SUMMARY_FILE), text: openingSummary(id, topic) },
    { do: 'event', path: folder, event: { type: 'started', session: id, agent: actorName(actor) } },
    // Last: the session is active from the moment that this file is there.
    { do: 'metadata', path: folder, set: { ...startedMetadata(id, topic, actor, now), ...moreMetadata } },
  ];
  return { id, steps };
}
