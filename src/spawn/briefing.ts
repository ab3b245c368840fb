import { shortName } from '../agents/identity.js';
import { asString } from '../lib/json.js';
import { maskSecrets } from '../lib/secrets.js';
import { named, oneLine, quoted, quotedLines } from '../lib/text.js';
import type { Session } from '../sessions/session.js';
import { ARTIFACT_KINDS } from '../workspace/layout.js';
import { shownFolder } from '../workspace/paths.js';

/** Past a few thousand characters, clients move a hook's text to a file that the model may never open. */
const MAX_CHARACTERS = 2000;

const COMMANDS =
  '`session-guard recall <question>` searches earlier conversations and notes, `session-guard changes` shows who changed what, and `session-guard promote <artifact>` copies an artifact into the project.';

export const NO_SESSION_BRIEFING = `session-guard: no work session is active. Project files can be edited as usual. Do not create folders under sessions/ by hand.\n${COMMANDS}`;

export const DAMAGED_BRIEFING =
  "session-guard: the active session's state cannot be read, so nothing can be written under sessions/. Tell the person. Project files can be edited as usual.";

/** For an agent in a repository whose changes are recorded. */
export function howToCommit(agent: string): string {
  return `You are ${named(shortName(agent))}. Others may edit the same files, so commit with \`session-guard commit -m <message>\`, which takes only your lines. \`session-guard diff\` shows them.`;
}

/** What every agent is told at its start, after compaction, and when the session changes. */
export function briefing(session: Session, artifactsFolder: string, ...more: string[]): string {
  const head = [
    `session-guard: you are working in the session ${named(session.id)} (topic: ${quoted(session.topic)}).`,
    `Put artifacts, meaning whatever is not part of the project itself, under ${shownFolder(artifactsFolder)} in ${ARTIFACT_KINDS.map((kind) => shownFolder(kind)).join(', ')}. Edit project files in place.`,
    'Every agent here shares this one session: do not start another, or create session folders.',
    COMMANDS,
    ...more,
  ].join('\n');
  const handoff = asString(session.metadata.handoff);
  if (!handoff) return head;
  const previous = named(oneLine(asString(session.metadata.previous_session) ?? 'the previous session'));
  const whole = `${head}\nHandoff from ${previous}:\n${quotedLines(maskSecrets(handoff.slice(0, MAX_CHARACTERS * 2)))}`;
  if (whole.length <= MAX_CHARACTERS) return whole;
  const rest = '… (the whole note is in notes/handoff.md)';
  return whole.slice(0, MAX_CHARACTERS - rest.length).replace(/[\ud800-\udbff]$/, '') + rest;
}
