// `commit`: an ordinary git commit that holds only the chosen lines. Everybody else's stay as they are, staged or not.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { callerOf } from '../../agents/tickets.js';
import type { AgentIdentity } from '../../hosts/hook-event.js';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { inlineList, named, oneLine, quotedLines } from '../../lib/text.js';
import { peekWorkingSession } from '../../sessions/active.js';
import { exists } from '../../workspace/files.js';
import { gitPosition } from '../capture/git-position.js';
import { underAny } from '../histories.js';
import { openRecord, requireRecording } from '../open.js';
import { type Change, isBy } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import type { Lock } from '../store/lock.js';
import { checkStore, isWritable } from '../store/setup.js';
import { type ObservedApproval, withApproval } from '../whose.js';
import { indexUpdatesFor, mergeBack } from './carry-over.js';
import {
  type DiffOptions,
  planGiven,
  pointElsewhere,
  resolveSelection,
  withEditsRecorded,
  withTemporaryObjects,
} from './diff.js';
import { type CommitConflict, type DiffFile, type Draft, describe, draftOf, inCheckout } from './draft.js';
import { HookCopy } from './hooks.js';
import type { Selection } from './plan.js';
import type { ProjectGit } from './project-git.js';
import { asOnlyCommit, publish } from './publish.js';

/** With neither `agent` nor `turn`, an agent commits its own work. A person or a script must choose. */
export interface CommitOptions extends DiffOptions, ObservedApproval {
  /** Several are paragraphs. Only a dry run needs none. */
  message?: string | string[];
  dryRun?: boolean;
}

export interface CommitResult {
  /** Null after a dry run or a conflict, and if there was nothing to commit. */
  commit: string | null;
  files: DiffFile[];
  conflicts: CommitConflict[];
  /** The files with `observed` changes that `paths` does not name, and the ids of the `shared` changes that are left. */
  observed: string[];
  shared: string[];
}

/** Each time that the branch moves while the hooks run, the commit is made again on top of it. */
const MAX_ATTEMPTS = 10;

const APPROVAL_HINTS = [
  'To look first, run the same command with `diff` for `commit`, and no message.',
  'To take them too, add --yes. Or name the files to commit.',
];

/** A conflict is part of the result, not an error. */
export async function commit(guard: Guard, options: CommitOptions = {}): Promise<CommitResult> {
  const { dryRun, paths = [] } = options;
  const message = tidied([options.message ?? []].flat().join('\n\n'));
  if (!dryRun && (!message || message.includes('\0')))
    throw new GuardError('usage', 'A commit needs a message of plain text: -m <text>.');
  requireRecording(guard, 'commit');
  const record = openRecord(guard);
  const caller = callerOf(guard, 'commit', paths);
  const selection = resolveSelection(guard, record, options, caller);
  if (!selection.isChosen)
    throw new GuardError('usage', 'Say whose work to commit: --agent <id> or --turn <id>.', {
      hints: ['To see who has changed what: session-guard diff --stat'],
    });
  const prepared = (git: ProjectGit, chosen: Selection, whole: boolean) => {
    const { draft, result } = prepare(git, chosen, caller, whole);
    if (draft.files.length + draft.conflicts.length === 0) pointElsewhere(guard, record, selection);
    return { draft, result };
  };
  if (dryRun || checkStore(record) === undefined)
    return withTemporaryObjects(record, (git) => {
      const { draft, result } = prepared(git, selection, false);
      return { ...result, files: describe(git, draft).files };
    });
  if (!isWritable(record)) throw readOnlyError();

  const session = peekWorkingSession(guard).active?.id;
  return withApproval(options, { done: 'committed', hints: APPROVAL_HINTS }, (check) =>
    asOnlyCommit(record, (git, lock) => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const { draft, result } = prepared(git, withEditsRecorded(guard, record, selection), true);
        if (draft.files.length === 0 || draft.conflicts.length > 0) return result;
        check(result.observed);
        const made = commitDraft(guard, git, draft, withTrailers(git, message, draft, session), lock);
        if (made) return { ...result, ...made };
      }
      const reason = `The branch moved ${MAX_ATTEMPTS} times during this commit, so nothing was committed.`;
      throw new GuardError('conflict', reason);
    }),
  );
}

/** The draft, and the result as it stands before anything is committed. */
function prepare(git: ProjectGit, selection: Selection, caller: AgentIdentity | undefined, whole: boolean) {
  refuseDuringMerge(git.record);
  const plan = planGiven(git, selection);
  if (plan.unmerged.length > 0)
    throw unfinishedError(`Git has unresolved conflicts in ${inlineList(plan.unmerged, 5, named)}`);
  if (caller) for (const file of plan.files) checkRights(caller, file.taken);
  const draft = draftOf(git, plan, { whole });
  // Files that the caller named explicitly need no approval.
  const isNamed = underAny(selection.paths.filter(Boolean));
  const observed = draft.files
    .filter(({ taken }) => taken.some(({ certainty }) => certainty === 'observed'))
    .map(({ names }) => names.map((name) => inCheckout(git, name)))
    .flatMap((names) => (names.some(isNamed) ? [] : names.slice(0, 1)));
  const shared = [...new Set(plan.shared.map(({ id }) => id))];
  const result: CommitResult = { commit: null, files: [], conflicts: draft.conflicts, observed, shared };
  return { draft, result };
}

/** Undefined if the branch has moved. */
function commitDraft(
  guard: Guard,
  git: ProjectGit,
  draft: Draft,
  givenMessage: string,
  lock: Lock,
): Pick<CommitResult, 'commit' | 'files'> | undefined {
  const { parent } = draft;
  const chosen = git.text(['write-tree'], { index: draft.index });
  const hooks = HookCopy.of(git);
  const message = hooks ? `${tidied(hooks.check(chosen, givenMessage))}\n` : givenMessage;
  const index = hooks?.index ?? draft.index;
  const tree = hooks ? git.text(['write-tree'], { index }) : chosen;
  const all = git.differences(index, draft.base);
  const byHooks = tree === chosen ? new Map() : git.differences(index, chosen);
  const { files } = describe(git, { ...draft, index });
  if (all.size === 0) return { commit: null, files };

  const options = [...(parent ? ['-p', parent] : []), ...(git.isOn('commit.gpgSign') ? ['-S'] : [])];
  const failure = (output: string): Error =>
    new GuardError(
      'io',
      `Git could not make the commit, so nothing was committed. It said:\n${quotedLines(output.trim())}`,
    );
  const id = git.text(['commit-tree', ...options, tree], { input: message, failure });
  lock.confirm();
  const isPublished = publish(git, {
    commit: id,
    parent,
    reason: `commit${parent ? '' : ' (initial)'}: ${oneLine(message.split('\n', 1).join(), 200)}`,
    restage(real) {
      refuseDuringMerge(git.record);
      return indexUpdatesFor(git, git.differences(real, draft.base), { files: draft.files, all, byHooks });
    },
  });
  if (!isPublished) return undefined;
  // The commit stands, whatever goes wrong from here on.
  const unmerged = ignoringErrors(() => mergeBack(git, byHooks)) ?? [...byHooks.keys()];
  if (unmerged.length > 0) {
    const names = inlineList(unmerged, 10, (name) => named(inCheckout(git, name)));
    guard.notify({
      kind: 'warning',
      message: `A hook changed ${names} in the commit. Where the checkout has other edits of those lines, it keeps them.`,
    });
  }
  hooks?.afterCommit();
  return { commit: id, files };
}

/** As git tidies a message that is given with `-m`. */
function tidied(message: string): string {
  const lines = message.split('\n').map((line) => line.trimEnd());
  const text = lines.filter((line, at) => line || lines[at - 1]).join('\n');
  return text.trimEnd();
}

/** A subagent's work is committed under its parent's name. */
function withTrailers(
  git: ProjectGit,
  message: string,
  { files }: Draft,
  active: string | undefined,
): string {
  const changes = files.flatMap(({ taken }) => taken);
  const trailers = new Set([
    ...changes.map(({ agent, parent }) => `Agent: ${parent ?? agent}`),
    ...changes.flatMap(({ session = active }) => (session ? `Session: ${session}` : [])),
  ]);
  const options = [...trailers].map((trailer) => `--trailer=${oneLine(trailer, 300)}`);
  // Git would take a last paragraph such as "#12 is fixed" for a comment, and put the trailers before it.
  const settings = ['-c', 'trailer.separators=:', '-c', 'core.commentChar=\x01'];
  const command = [...settings, 'interpret-trailers', '--no-divider', '--if-exists=addIfDifferent'];
  return `${git.text([...command, ...options], { input: `${message}\n` })}\n`;
}

function checkRights({ id, parent }: AgentIdentity, changes: Change[]): void {
  const foreign = changes.find((change) => !isBy(change, id) && (!parent || change.agent !== parent));
  if (foreign)
    throw new GuardError(
      'not-allowed',
      `That includes work of ${named(shortName(foreign.agent ?? ''))}. An agent may commit only its own, its subagents' and its parent's work.`,
      { hints: ['To commit yours: session-guard commit -m <message>'], facts: { agent: foreign.agent } },
    );
}

function refuseDuringMerge(record: ChangeRecord): void {
  const { MERGE_HEAD, CHERRY_PICK_HEAD, REVERT_HEAD } = gitPosition(record)?.merging ?? {};
  const isRebasing = ['rebase-merge', 'rebase-apply'].some((name) =>
    exists(path.join(record.repository?.gitDir ?? '', name)),
  );
  const doing = isRebasing
    ? 'rebase'
    : (MERGE_HEAD && 'merge') || (CHERRY_PICK_HEAD && 'cherry-pick') || (REVERT_HEAD && 'revert');
  if (doing) throw unfinishedError(`A ${doing} is in progress`);
}

function unfinishedError(what: string): GuardError {
  return new GuardError('conflict', `${what}, so nothing was committed.`, {
    hints: ['Finish or abort that with git first. See: git status'],
  });
}

function readOnlyError(): GuardError {
  const message =
    "Git's folder is read-only here, as it is in some agents' sandboxes, so nothing was committed.";
  return new GuardError('io', message, {
    hints: ['Ask to run this same command outside the sandbox, or ask the person to run it with --agent.'],
  });
}
