import { printable } from '../../../lib/text.js';
import type { Activation } from '../../../lifecycle/activation.js';
import { sessionJson } from '../../../sessions/session.js';
import { ARTIFACTS_FOLDER } from '../../../workspace/layout.js';
import { shownFolder } from '../../../workspace/paths.js';

/** What `start`, `resume` and `next` print. `verb` is what was done to the session, such as `Started`. */
export function activationOutcome(verb: string, activation: Activation): { json: object; text: string } {
  const { session, created, replaced } = activation;
  const lines = [
    ...(replaced ? [`Completed ${replaced.session.id} (backup: ${replaced.backup})`] : []),
    created ? `${verb} ${session.id}` : `${session.id} is active already.`,
    `Artifacts: ${shownFolder(session.path, ARTIFACTS_FOLDER)}`,
  ];
  return {
    json: {
      session: sessionJson(session),
      created,
      replaced: replaced ? sessionJson(replaced.session) : null,
    },
    text: printable(lines.join('\n')),
  };
}
