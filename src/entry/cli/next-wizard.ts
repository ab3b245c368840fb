import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { checkNote, matchArtifacts } from '../../handoff/document.js';
import { next, type Transition } from '../../handoff/next.js';
import {
  type NextChoices,
  type NextPlan,
  type Promotion,
  planNext,
  planPromotions,
} from '../../handoff/plan.js';
import { GuardError } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import { liveAgents } from '../../sessions/active.js';
import { describeEnding } from '../../sessions/consent.js';
import { declinedError, sessionActiveError } from '../../sessions/refusals.js';
import type { Session } from '../../sessions/session.js';
import { listArtifacts, scanSessions } from '../../sessions/store.js';
import { decideOpening } from '../../sessions/transitions.js';
import { ARTIFACTS_FOLDER } from '../../workspace/layout.js';
import { within } from '../../workspace/paths.js';
import { checkTopic } from '../../workspace/session-id.js';
import type { Prompt } from './prompt.js';
import { shortList } from './views/layout.js';

const MAX_LISTED = 40;
const MAX_TODOS_LISTED = 5;

/** Asks for whatever the command line left out. Nothing is written until the last answer is in. */
export async function runWizard(
  guard: Guard,
  givenTopic: string | undefined,
  given: NextChoices,
  prompt?: Prompt,
): Promise<Transition> {
  const scan = scanSessions(guard.workspace);
  const { active } = scan;
  const decision = decideOpening(scan, guard.actor, { name: 'the next session' });
  if (!prompt || guard.actor.kind !== 'person' || decision.verdict === 'refuse') {
    // Report the refusal rather than the missing topic: giving one would not help.
    if (givenTopic === undefined && decision.verdict === 'refuse') throw decision.error;
    if (givenTopic === undefined && active) throw sessionActiveError(guard.actor, active, 'the next session');
    return next(guard, givenTopic ?? '', given);
  }
  // A bad flag is reported before the person has typed a note.
  if (givenTopic !== undefined) checkTopic(givenTopic);
  checkNote(given.note ?? '');
  const { todos } = planNext(guard, active, given).handoff;

  prompt.say(
    active ? describeEnding(active, liveAgents(guard, active), guard.now()) : 'No session is active.',
  );
  const open = todos.map(({ text }) => `- ${text}`);
  if (open.length > 0) prompt.say(`\nStill open:\n${shortList(open, MAX_TODOS_LISTED)}`);
  prompt.say('\nNothing changes until the end. Ctrl-C cancels.\n');

  const topic = givenTopic ?? (await untilValid(prompt, 'Topic of the next session: ', validTopic));
  const note = given.note ?? (await askNote(prompt));
  const choices = { ...given, note, ...(active && (await askArtifacts(prompt, guard, active, given))) };
  if (!active && !(await prompt.confirm(`Start "${oneLine(topic, 40)}"?`))) {
    throw declinedError();
  }
  return next(guard, topic, {
    ...choices,
    shown: active ?? null,
    approve({ ending, liveAgents, plan }) {
      prompt.say(`\n${describePlan(guard, plan, liveAgents.length)}`);
      return prompt.confirm(`End ${oneLine(ending.id, 255)} and start "${oneLine(topic, 40)}"?`);
    },
  });
}

/** Asks again after an invalid answer, so that earlier answers are not lost. */
async function untilValid<T>(prompt: Prompt, question: string, read: (answer: string) => T): Promise<T> {
  for (;;) {
    const answer = await prompt.line(question);
    const result = attempt(prompt, () => read(answer));
    if (result) return result.value;
  }
}

function attempt<T>(prompt: Prompt, read: () => T): { value: T } | undefined {
  try {
    return { value: read() };
  } catch (error) {
    if (!(error instanceof GuardError)) throw error;
    prompt.say(`  ${error.message}`);
    return undefined;
  }
}

function validTopic(topic: string): string {
  checkTopic(topic);
  return topic;
}

function askNote(prompt: Prompt): Promise<string> {
  prompt.say("Handoff note for the next session's agents. An empty line ends it.");
  return prompt.paragraph('> ');
}

async function askArtifacts(
  prompt: Prompt,
  guard: Guard,
  active: Session,
  given: NextChoices,
): Promise<NextChoices> {
  const artifacts = listArtifacts(active);
  if (artifacts.length === 0 || (given.promote && given.carry)) return {};
  const numbered = artifacts.map((name, index) => `${index + 1}. ${name}`);
  prompt.say(`\nArtifacts:\n${shortList(numbered, MAX_LISTED)}`);
  prompt.say('Choose by number (1 3-5), by name, or "all". Enter chooses none.');
  const choose = (question: string): Promise<string[]> =>
    untilValid(prompt, question, (answer) => [...new Set(chosen(artifacts, answer))]);
  const promote =
    given.promote ??
    (await askDestinations(prompt, guard, active, await choose('Promote into the project: ')));
  return { promote, carry: given.carry ?? (await choose('Carry over to the next session: ')) };
}

function chosen(artifacts: string[], answer: string): string[] {
  if (artifacts.includes(answer)) return [answer];
  if (/^(all|none)$/i.test(answer)) return answer.toLowerCase() === 'all' ? artifacts : [];
  return (answer.match(/[^\s,]+/g) ?? []).flatMap((word) => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
    if (!first) return matchArtifacts(artifacts, word);
    const [from, to] = [Number(first), Number(last)];
    if (from >= 1 && from <= to && to <= artifacts.length) return artifacts.slice(from - 1, to);
    throw new GuardError('usage', `The numbers run from 1 to ${artifacts.length}, so ${word} is no choice.`);
  });
}

async function askDestinations(
  prompt: Prompt,
  guard: Guard,
  active: Session,
  names: string[],
): Promise<Promotion[]> {
  const promotions: Promotion[] = [];
  for (const name of names) {
    const artifact = path.join(active.path, ARTIFACTS_FOLDER, name);
    const checked = (destination?: string): string | undefined =>
      planPromotions(guard, [...promotions, { artifact, destination }]).at(-1)?.to;
    const usual = attempt(prompt, checked)?.value;
    const offer = usual ? oneLine(inProject(guard, usual), 200) : 'Enter skips it';
    const destination = await untilValid(prompt, `  Copy ${oneLine(name, 200)} to [${offer}]: `, (answer) =>
      answer ? checked(answer) : usual,
    );
    if (destination) promotions.push({ artifact, destination });
  }
  return promotions;
}

function describePlan(guard: Guard, { handoff, promotions }: NextPlan, liveAgents: number): string {
  const steps = [
    'Summarise, back up and log the active session, and mark it completed',
    handoff.note && 'Brief the next session with your note',
    handoff.todos.length > 0 && `Pass on ${plural(handoff.todos.length, 'open to-do item')}`,
    handoff.carried.length > 0 && `Carry over ${plural(handoff.carried.length, 'artifact')}`,
    ...promotions.map(({ to }) => `Promote to ${inProject(guard, to)}`),
    liveAgents > 0 && `Have ${plural(liveAgents, 'live agent')} go on in the next session`,
  ];
  return ['This will:', ...steps.flatMap((step) => (step ? `  - ${oneLine(step, 200)}` : []))].join('\n');
}

function inProject({ workspace }: Guard, file: string): string {
  return within(workspace.checkout, file) ?? file;
}
