import { printable } from '../../lib/text.js';
import type { Activation } from '../../lifecycle/activation.js';
import { sessionJson } from '../../sessions/session.js';
import { ARTIFACTS_FOLDER } from '../../workspace/layout.js';
import type { Outcome } from './command.js';

/** What `start`, `resume` and `next` print. `verb` is what was done to the session, such as `Started`. */
export function activationOutcome(verb: string, { session, created, replaced }: Activation): Outcome {
  const lines = [
    ...(replaced ? [`Completed ${replaced.session.id} (backup: ${replaced.backup})`] : []),
    created ? `${verb} ${session.id}` : `${session.id} is active already.`,
    `Artifacts: ${session.path}/${ARTIFACTS_FOLDER}/`,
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
