// An agent whose build or tests fail may be seeing another's half-made edit, which it should not try to mend.
import { shortName } from '../agents/identity.js';
import { isBy } from '../changes/rules/change.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { readLogEnd } from '../changes/store/log.js';
import { currentWork } from '../changes/store/prompts.js';
import { named } from '../lib/text.js';
import { createNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { agentsHere } from './live-agents.js';
import { fileList } from './rules/wording.js';

/** Work that is in progress is at the end of the log. */
const LATEST_CHANGES = 300;

/** After a command has failed: which files others are changing in their present turns. It is said once a turn. */
export function reportOthersEditing(callContext: CallContext, record: ChangeRecord): string | undefined {
  const { guard, agent } = callContext;
  const others = [...agentsHere(callContext).live.values()].filter(
    ({ id, midTurn }) => midTurn && id !== agent.id,
  );
  if (others.length === 0) return undefined;
  const latest = readLogEnd(record, LATEST_CHANGES).filter(
    (change) => !change.byGit && change.worktree === record.worktree && !isBy(change, agent.id),
  );
  const lines = others.flatMap(({ id, parent }) => {
    const { turn } = currentWork(record, id, parent);
    const files = latest
      .filter((change) => change.agent === id && change.turn === turn)
      .flatMap((change) => change.files);
    return files.length > 0 ? `- ${named(shortName(id))}: ${fileList(files.map(({ path }) => path))}` : [];
  });
  if (lines.length === 0) return undefined;
  const key = quickHash(
    JSON.stringify([agent.id, 'others-editing', currentWork(record, agent.id, agent.parent).turn]),
  );
  if (!createNote(stateFile(guard.workspace, 'shown', key), {})) return undefined;
  const opening =
    'session-guard: other agents are in the middle of changing these files. If the failure is in one of them, leave it to that agent:';
  return [opening, ...lines].join('\n');
}
