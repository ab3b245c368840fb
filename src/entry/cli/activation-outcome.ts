import { printable } from '../../lib/text.js';
import type { Activation } from '../../lifecycle/activation.js';
import { activationJson } from '../../lifecycle/results.js';
import { ARTIFACTS_FOLDER } from '../../workspace/layout.js';
import { shownFolder } from '../../workspace/paths.js';
import type { Outcome } from './command.js';

/** What `start`, `resume` and `next` print. `verb` is what was done to the session, such as `Started`. */
export function activationOutcome(verb: string, activation: Activation): Outcome {
  const { session, created, replaced } = activation;
  const lines = [
    ...(replaced ? [`Completed ${replaced.session.id} (backup: ${replaced.backup})`] : []),
    created ? `${verb} ${session.id}` : `${session.id} is active already.`,
    `Artifacts: ${shownFolder(session.path, ARTIFACTS_FOLDER)}`,
  ];
  return { json: activationJson(activation), text: printable(lines.join('\n')) };
}
