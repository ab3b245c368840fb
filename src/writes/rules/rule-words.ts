import { RULE_REASONS } from './reasons.js';

const SECOND_SESSION = 'It would have started a second session.';

/** Every rule that an event can name as its `reason`. */
const WORDS = new Map<string | undefined, string>(
  Object.entries({
    ...RULE_REASONS,
    worktree: "It was written in a client's worktree, and belongs with the session.",
    claimed: 'Another had claimed it.',
    start: 'It would have started a session, which this agent could not do then.',
    'session-active': SECOND_SESSION,
    'several-active': SECOND_SESSION,
    'not-allowed': 'This caller may not start or replace a session.',
    closeout: 'This agent may not close the session out.',
    pause: 'This agent may not pause the session.',
    disguise: "It would have run one of the guard's commands as if it were a person.",
    administration: 'Only a person may run that command.',
    'discards-work': "It would have discarded another's uncommitted work.",
    'sweeps-work': 'It would have swept up the changes of an agent that was still working.',
    'switches-commit': 'It would have changed the commit under an agent that was still working.',
    'overwrites-work': 'It would have dropped lines that another agent had not committed.',
  }),
);

export function ruleInWords(rule: string | undefined): string | undefined {
  return WORDS.get(rule);
}
