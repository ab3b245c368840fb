import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { maskSecrets } from '../../lib/secrets.js';
import { commandWord, oneLine, printable } from '../../lib/text.js';
import type { Approver } from '../../lifecycle/activation.js';
import * as adoption from '../../lifecycle/adoption.js';
import { closeout as closeOutSession } from '../../lifecycle/closeout.js';
import { pause as pauseSession } from '../../lifecycle/pause.js';
import { resume as resumeSession } from '../../lifecycle/resume.js';
import { ensure as ensureSession, start as startSession } from '../../lifecycle/start.js';
import { peekActive } from '../../sessions/active.js';
import { describeEnding } from '../../sessions/consent.js';
import { sessionJson } from '../../sessions/session.js';
import { ARTIFACTS_FOLDER } from '../../workspace/layout.js';
import { shownFolder } from '../../workspace/paths.js';
import { checkTopic } from '../../workspace/session-id.js';
import type { Prompt } from '../cli/prompt.js';
import { activationOutcome } from '../cli/views/activation.js';
import { summaryText } from '../cli/views/summary.js';
import { operation } from '../define.js';
import { argument, callback, option, optional, text, texts } from '../fields.js';

const force = option(
  '--force',
  'has no effect: a person at a terminal is always asked, and anyone else is refused',
);

export const start = operation(startSession, {
  name: 'start',
  summary: 'Start a session; if one is active, ask a person first',
  examples: ['session-start fix the login bug', 'session-guard start --json "release 2.0"'],
  parameters: { topic: argument('<topic...>', text) },
  options: { approve: callback, adopt: optional(texts) },
  fields: { force },
  async run({ guard, input: { topic }, prompt }) {
    checkTopic(topic);
    const adopt = prompt && guard.actor.kind === 'person' ? await offerUnfiled(guard, prompt) : undefined;
    const approve = prompt && approver(prompt);
    return activationOutcome('Started', await startSession(guard, topic, { approve, adopt }));
  },
});

export const unfiledConversations = operation(adoption.unfiledConversations);

export const ensure = operation(ensureSession, {
  name: 'ensure',
  summary: "Print the active session's id, starting one only if there is none",
  examples: ['id=$(session-guard ensure nightly build)'],
  parameters: { topic: argument('[topic...]', text) },
  print: ({ session, created }) => ({
    json: { session: sessionJson(session), created },
    text: printable(session.id),
  }),
});

export const closeout = operation(closeOutSession, {
  name: 'closeout',
  summary: 'Summarise, back up and log a session, then mark it completed',
  examples: [
    'session-closeout --summary "Fixed; the flaky test is still open"',
    'session-guard closeout "$id" --archive',
  ],
  options: {
    id: argument('[id]', text),
    summary: option('--summary <text>', "add this Markdown to the session's summary"),
    archive: option('--archive', 'then move the session to sessions/.archive/'),
    approveAbsent: callback,
  },
  async run({ guard, input, prompt, terminal }) {
    const question = 'End it, and leave them out of its backup and summary?';
    const approveAbsent = prompt && ((missing: string) => prompt.confirm(`${missing}\n${question}`));
    const { session, ended, backup, log } = await closeOutSession(guard, { ...input, approveAbsent });
    const notEven = input.summary ? ', not even the summary' : '';
    const lines = ended
      ? [`Completed ${session.id}`, `Backup: ${backup ?? 'none'}`, `Log:    ${log}`]
      : [`${session.id} had ended already. Nothing was added${notEven}.`];
    if (input.archive) lines.push(`Archived in ${session.path}`);
    const summary = (await import('../../continuity/summary.js')).summaryOf(guard, session);
    return {
      json: { session: sessionJson(session), ended, backup, log, summary },
      text: (ended ? summaryText(summary, terminal.paint) : '') + printable(lines.join('\n')),
    };
  },
});

export const pause = operation(pauseSession, {
  name: 'pause',
  summary: 'Set the active session aside, to resume later',
  examples: ['session-guard pause'],
  options: { id: argument('[id]', text) },
  print({ session, paused }) {
    const lines = [
      paused ? `Paused ${session.id}` : `${session.id} is paused already.`,
      `To carry on with it: session-guard resume ${commandWord(session.id)}`,
    ];
    return { json: { session: sessionJson(session), paused }, text: printable(lines.join('\n')) };
  },
});

export const resume = operation(resumeSession, {
  name: 'resume',
  summary: 'Reopen a finished or paused session; if one is active, ask a person first',
  examples: ['session-guard resume login-bug'],
  parameters: { id: argument('<id>', text) },
  options: { approve: callback },
  fields: { force },
  async run({ guard, input: { id }, prompt }) {
    const approve = prompt && approver(prompt);
    return activationOutcome('Resumed', await resumeSession(guard, id, { approve }));
  },
});

function approver(prompt: Prompt): Approver {
  return ({ ending, liveAgents, attempted }) => {
    const lines = [
      'A session is already active.',
      describeEnding(ending, liveAgents, new Date()),
      `  - Use the active session: answer N. Its artifacts go under ${shownFolder(ending.path, ARTIFACTS_FOLDER)}`,
      '  - Set it aside, to resume later: answer N, then run session-guard pause',
      '  - Close it out with a summary of your own: answer N, then run session-closeout',
      '  - Force: answer y. It is backed up, logged and marked completed',
    ];
    prompt.say(lines.join('\n'));
    return prompt.confirm(`End it and go on with "${oneLine(attempted, 40)}"?`);
  };
}

async function offerUnfiled(guard: Guard, prompt: Prompt): Promise<string[]> {
  const chosen: string[] = [];
  for (const { agent, title } of peekActive(guard).active ? [] : adoption.unfiledConversations(guard)) {
    const about = title && ` ("${oneLine(maskSecrets(title), 60)}")`;
    const question = `${oneLine(shortName(agent))} has unfiled work${about}. File it in the new session?`;
    if (await prompt.confirm(question)) chosen.push(agent);
  }
  return chosen;
}
