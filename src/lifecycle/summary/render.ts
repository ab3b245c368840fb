import { shortName } from '../../agents/identity.js';
import type { Diffstat } from '../../changes/diffstat.js';
import { sinceResume, type TouchedFile } from '../../continuity/digest.js';
import { diffstatLine } from '../../continuity/rules/diffstat-line.js';
import { ranked } from '../../lib/lists.js';
import { maskSecrets, maskSecretsInProse } from '../../lib/secrets.js';
import { firstFew, markdownText, oneLine, plural, printable } from '../../lib/text.js';
import { formatDuration, localParts } from '../../lib/time.js';
import type { Todo } from '../../lib/todos.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import { OUTCOME_WORDS } from '../../sessions/outcome.js';
import type { Session } from '../../sessions/session.js';
import { type AgentTally, activeTime, isRefusal, type Tally, tallyEvents } from '../../sessions/tally.js';
import type { EndReason } from '../../sessions/transitions.js';
import { ARTIFACT_KINDS } from '../../workspace/layout.js';
import { ruleInWords } from '../../writes/rules/reasons.js';

export interface ChangedFile {
  path: string;
  /** `written` is all that is known without git. */
  state: 'committed' | 'uncommitted' | 'written';
  deleted?: boolean;
}

export interface SummaryFacts {
  session: Session;
  reason: EndReason;
  endedAt: Date;
  /** What the person or agent gave as `--summary`. It is Markdown, and only its secrets are changed. */
  note?: string;
  /** When it was resumed, if an earlier ending has summarised it. Only the work since then is listed. */
  resumedAt?: string;
  /** Paths under `artifacts/`. */
  artifacts: string[];
  /** Files of the session that git holds on another branch or in a stash. */
  absent?: string[];
  backedUp?: boolean;
  events: SessionEvent[];
  changedFiles: ChangedFile[];
  diffstat: Diffstat[];
  touched: TouchedFile[];
  todos: Todo[];
}

const MAX_ITEMS = 25;
const MAX_NAMES_A_KIND = 10;
const PATH_WIDTH = 400;
const NOTE_WIDTH_IN_LOG = 500;

/** Masked first, because escaping or cutting a secret would hide its shape and leave most of it readable. */
export function safeMarkdown(text: string): string {
  return markdownText(maskSecrets(text));
}

/** A person's own Markdown, changed only where it holds a secret or could control a terminal. */
export function safeProse(text: string): string {
  return printable(maskSecretsInProse(text).replace(/\r\n?/g, '\n'));
}

/** A name such as `__init__.py` stays searchable in a code span, where backslashes would break it up. */
export function safePath(path: string): string {
  const text = oneLine(maskSecrets(path), PATH_WIDTH);
  return /[`<]/.test(text) ? markdownText(text, PATH_WIDTH) : `\`${text}\``;
}

export function openingSummary(id: string, topic: string): string {
  return `# ${safeMarkdown(topic)}\n\nSession: ${id}\n`;
}

/** The section that an ending adds to `session-summary.md`. Git takes that file, so it holds no conversation's words. */
export function closingSummary(facts: SummaryFacts): string {
  const events = summarisedEvents(facts);
  const tally = tallyEvents(events);
  return [
    facts.resumedAt ? '## After resuming' : '## Closeout',
    ...(facts.note ? [safeProse(facts.note)] : []),
    overview(facts, tally).join('\n'),
    ...section('Open to-do items', facts.todos, todoLine),
    ...section('Lines changed', facts.diffstat, (stat) => diffstatLine(stat, safeMarkdown, safePath)),
    ...section('Agents', [...tally.agents.values()], (agent) => agentLine(agent, facts.touched)),
    ...section('Artifacts', byKind(facts.artifacts), kindLine),
    ...section('Not in the backup, being on another branch or in a stash', facts.absent ?? [], safePath),
    ...section('Project files changed', facts.changedFiles, changeLine),
    ...incidents(
      'Redirected',
      events.filter(({ type }) => type === 'redirected'),
    ),
    ...incidents('Refused', events.filter(isRefusal)),
  ].join('\n\n');
}

/** The entry for the Captain's Log. The note is one escaped line, so it cannot pass for an entry of its own. */
export function captainsLogEntry(facts: SummaryFacts): string {
  return [
    `## [${localParts(facts.endedAt).time.slice(0, 5)}] session-closeout`,
    '',
    `- Session: ${markdownText(facts.session.id)}`,
    ...overview(facts, tallyEvents(summarisedEvents(facts))),
    ...(facts.note ? [`- Note: ${markdownText(safeProse(facts.note), NOTE_WIDTH_IN_LOG)}`] : []),
  ].join('\n');
}

function summarisedEvents({ events, resumedAt }: SummaryFacts): SessionEvent[] {
  return resumedAt ? sinceResume(events) : events;
}

function overview(facts: SummaryFacts, tally: Tally): string[] {
  const { session, events, endedAt, artifacts, changedFiles, todos } = facts;
  const length = activeTime(session, events, endedAt.toISOString());
  const work = [
    plural(tally.agents.size, 'agent'),
    plural(artifacts.length, 'artifact'),
    `${plural(changedFiles.length, 'project file')} changed`,
    ...(todos.length > 0 ? [plural(todos.length, 'open to-do item')] : []),
  ];
  const { redirects, refusals } = tally;
  return [
    `- Topic: ${safeMarkdown(session.topic)}`,
    `- Duration: ${length === undefined ? 'unknown' : formatDuration(length)}, ${OUTCOME_WORDS[facts.reason]}`,
    `- Work: ${work.join(', ')}`,
    ...(redirects + refusals > 0
      ? [`- Guard: ${plural(redirects, 'write')} redirected, ${plural(refusals, 'refusal')}`]
      : []),
    ...(facts.backedUp === false ? ['- Backup: none, since the disk had no room for it'] : []),
  ];
}

/** A heading and a bounded list, or nothing if there are no items. */
export function section<T>(title: string, items: T[], line: (item: T) => string): string[] {
  if (items.length === 0) return [];
  const lines = firstFew(items, MAX_ITEMS, line).map((text) => `- ${text}`);
  return [`### ${title}`, lines.join('\n')];
}

/** No checkbox: the next closeout of a resumed session would find it again, after the original was ticked. */
function todoLine({ text, file }: Todo): string {
  return `${safeMarkdown(text)} (${safePath(file)})`;
}

function agentLine({ id, host, label, parent }: AgentTally, touched: TouchedFile[]): string {
  const about = [host, label, parent && `under ${shortName(parent)}`].filter(Boolean).join(', ');
  const who = safeMarkdown(about ? `${shortName(id)} (${about})` : shortName(id));
  const { length } = touched.filter(({ agents, deleted }) => !deleted && agents.includes(id));
  return `${who}: ${length > 0 ? `${plural(length, 'file')} written` : 'no write recorded'}`;
}

function byKind(artifacts: string[]): [kind: string, names: string[]][] {
  const kinds = new Map<string, string[]>([...ARTIFACT_KINDS, 'other'].map((kind) => [kind, []]));
  for (const artifact of artifacts) {
    const kind = ARTIFACT_KINDS.find((known) => artifact.startsWith(`${known}/`));
    kinds.get(kind ?? 'other')?.push(kind ? artifact.slice(kind.length + 1) : artifact);
  }
  return [...kinds].filter(([, names]) => names.length > 0);
}

function kindLine([kind, names]: [string, string[]]): string {
  return `${kind} (${names.length}): ${firstFew(names, MAX_NAMES_A_KIND, safePath).join(', ')}`;
}

function changeLine({ path, state, deleted }: ChangedFile): string {
  return `${safePath(path)} (${deleted ? 'deleted, ' : ''}${state})`;
}

/** Each kind once, the most frequent first. */
function incidents(title: string, events: SessionEvent[]): string[] {
  const kinds = ranked(events.map((event) => [`${whoAndWhat(event)}\n${why(event)}`, 1]));
  return section(title, kinds, ([text, times]) =>
    text.replace('\n', times > 1 ? `, ${times} times. ` : '. ').trimEnd(),
  );
}

function whoAndWhat({ type, agent, from, path }: SessionEvent): string {
  const paths = [from, path].flatMap((file) => (file ? safePath(file) : [])).join(' → ');
  const subject = paths || (type === 'start-refused' ? 'a start' : 'a command');
  return agent ? `${safeMarkdown(shortName(agent))}: ${subject}` : subject;
}

/**
 * The first sentence of the rule, since the rest is advice to the agent. Not the refusal's own message, which can
 * repeat what an agent wrote, such as the reason for a claim.
 */
function why({ reason }: SessionEvent): string {
  if (!reason) return '';
  return ruleInWords(reason)?.replace(/(?<=\.) .*/, '') ?? `The rule was "${safeMarkdown(reason)}".`;
}
