// The write table's rules in words, for `explain` and for agents. None names a command that would override it.

export const REFUSALS = {
  'guard-files': "It is one of session-guard's own files, which only a person may change.",
  'hook-entries':
    "It would remove or disable session-guard's hooks, which only a person may do. Other settings can be changed with an edit tool.",
  repository:
    "It holds the repository's history or session-guard's record of changes, which only a person may remove.",
  record: "It is part of a session's record, which only session-guard writes.",
  status:
    "It could change a session's status or owner. Other keys of the metadata can be changed with an edit tool.",
  'new-session': 'It would create another session.',
  'remove-session': 'It would remove or move sessions, or their records.',
  'shared-artifacts': "It holds other agents' work. A subagent may remove or move only its own artifacts.",
  log: "It could drop text from the Captain's Log. Appending is fine.",
  'finished-session': 'It belongs to a session that is not the active one. A person can resume that session.',
  'no-active-session': 'It is in a session folder, and no session is active. Ask the person to start one.',
  damaged:
    "A session's metadata cannot be read, so writes under sessions/ must wait until a person has repaired it.",
};

export const REDIRECTS = {
  'other-session': 'It is a new path in a session folder other than the active one.',
  'nested-session': 'It would nest a sessions/ folder inside another folder.',
  route: 'Such files are kept with the session, not in the project.',
  strict: 'This workspace keeps every new file with the session.',
};

export const PASSES = {
  'active-session': 'It is inside the active session.',
  existing: 'It is an existing part of the project.',
  outside: 'It is outside the workspace.',
  'dot-file': 'It is a dot-file, or in a dot-folder.',
  keep: 'It matches a "keep" glob.',
  'no-session': 'It would be kept with the session, but none is active.',
  project: 'It is ordinary project work.',
};

export const RULE_REASONS = { ...REFUSALS, ...REDIRECTS, ...PASSES };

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
    'commits-work': "It would have committed another agent's work.",
    'switches-commit': 'It would have changed the commit under an agent that was still working.',
    'cannot-keep': 'It would have destroyed files of which no copy could be kept.',
    'not-checked': 'It could have destroyed uncommitted work, and could not be checked in time.',
    'drops-commits': "It would have dropped another agent's commits.",
    'overwrites-work': 'It would have dropped lines that somebody else had not committed.',
  }),
);

export function ruleInWords(rule: string | undefined): string | undefined {
  return WORDS.get(rule);
}
