// `commit`: an ordinary git commit that holds only the chosen lines. Everybody else's stay as they are, staged or not.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import type { AgentIdentity } from '../../hosts/hook-event.js';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { inlineList, named, oneLine, quotedLines } from '../../lib/text.js';
import { peekWorking } from '../../sessions/active.js';
import { exists } from '../../workspace/files.js';
import { gitPosition } from '../capture/git-position.js';
import { underAny } from '../histories.js';
import { openRecord, recordingFor, requireRecording } from '../open.js';
import { type Change, isBy } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import type { Lock } from '../store/lock.js';
import { checkStore, isWritable } from '../store/setup.js';
import { recordPresentState } from '../undo/undo.js';
import { callerOf } from '../whose.js';
import { mergeBack, restaged } from './carry-over.js';
import { type DiffOptions, selectionOf, withoutWriting } from './diff.js';
import { type CommitConflict, type DiffFile, type Draft, describe, draftOf, inCheckout } from './draft.js';
import { HookCopy } from './hooks.js';
import { planCommit } from './plan.js';
import type { ProjectGit } from './project-git.js';
import { asOnlyCommit, publish } from './publish.js';

/** With neither `agent` nor `turn`, an agent commits its own work. A person or a script must choose. */
export interface CommitOptions extends DiffOptions {
  /** Several are paragraphs. Only a dry run needs none. */
  message?: string | string[];
  dryRun?: boolean;
  /** Takes the files that are only likely to be the agent's, without asking. So does naming them in `paths`. */
  yes?: boolean;
  /** Asked about those files, unless `yes` is set. */
  approve?(observed: string[]): boolean | Promise<boolean>;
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
const MOST_ATTEMPTS = 10;

/** A conflict is part of the result, not an error. */
export async function commit(guard: Guard, options: CommitOptions = {}): Promise<CommitResult> {
  const { dryRun, yes, approve } = options;
  const message = tidied([options.message ?? []].flat().join('\n\n'));
  if (!dryRun && (!message || message.includes('\0')))
    throw new GuardError('usage', 'A commit needs a message of plain text: -m <text>.');
  requireRecording(guard, 'commit');
  const record = openRecord(guard);
  const caller = callerOf(guard, 'commit', options.paths ?? []);
  const selection = selectionOf(guard, record, options, caller);
  if (!selection.isChosen)
    throw new GuardError('usage', 'Say whose work to commit: --agent <id> or --turn <id>.', {
      hints: ['To see who has changed what: session-guard diff --stat'],
    });
  const session = peekWorking(guard).active?.id;
  const isNamed = underAny(selection.paths.filter(Boolean));

  const prepare = (
    git: ProjectGit,
    onListed?: (paths: string[]) => void,
  ): [Draft, CommitResult, string | undefined] => {
    refuseDuringMerge(record);
    const plan = planCommit(git, { ...selection, onListed });
    if (plan.unmerged.length > 0)
      throw unfinishedError(`Git has unresolved conflicts in ${inlineList(plan.unmerged, 5, named)}`);
    if (caller) for (const file of plan.files) checkRights(caller, file.taken);
    const draft = draftOf(git, plan, { whole: !dryRun });
    const observed = draft.files
      .filter(({ taken }) => taken.some(({ certainty }) => certainty === 'observed'))
      .map(({ names }) => names.map((name) => inCheckout(git, name)))
      .flatMap((names) => (names.some(isNamed) ? [] : names.slice(0, 1)));
    const shared = [...new Set(plan.shared.map(({ id }) => id))];
    return [draft, { commit: null, files: [], conflicts: draft.conflicts, observed, shared }, plan.head];
  };
  if (dryRun || checkStore(record) === undefined)
    return withoutWriting(record, (git) => {
      const [draft, result] = prepare(git);
      return { ...result, files: dryRun ? describe(git, draft).files : [] };
    });
  if (!isWritable(record))
    throw new GuardError(
      'io',
      "Git's folder is read-only here, as it is in some agents' sandboxes, so nothing was committed.",
      {
        hints: [
          'Ask to run this same command outside the sandbox, or ask the person to run it with --agent.',
        ],
      },
    );

  const recording = recordingFor(guard, session, record);
  const isUnapproved = ({ observed }: CommitResult, agreed: string[]): boolean =>
    !yes && observed.some((name) => !agreed.includes(name));
  const run = (agreed: string[]): CommitResult =>
    asOnlyCommit(record, (git, lock) => {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const [draft, result, parent] = prepare(git, (paths) => recordPresentState(recording, paths));
        if (draft.files.length === 0 || draft.conflicts.length > 0 || isUnapproved(result, agreed))
          return result;
        const made = commitDraft(guard, git, draft, {
          parent,
          lock,
          message: withTrailers(git, message, draft, session),
        });
        if (made) return { ...result, ...made };
      }
      throw new GuardError(
        'conflict',
        `The branch moved ${MOST_ATTEMPTS} times during this commit, so nothing was committed.`,
      );
    });

  // The question is asked with no lock held, so the second run checks that its subject has not grown.
  let [result, agreed] = [run([]), [] as string[]];
  while (result.conflicts.length === 0 && isUnapproved(result, agreed)) {
    if (!approve) throw unapprovedError(result.observed);
    if (!(await approve(result.observed))) throw new GuardError('declined', 'Nothing was committed.');
    agreed = result.observed;
    result = run(agreed);
  }
  return result;
}

/** Undefined if the branch has moved. */
function commitDraft(
  guard: Guard,
  git: ProjectGit,
  draft: Draft,
  given: { parent?: string; message: string; lock: Lock },
): Pick<CommitResult, 'commit' | 'files'> | undefined {
  const { parent } = given;
  const treeIn = (index: string): string =>
    git.text(['write-tree'], { variables: { GIT_INDEX_FILE: index } });
  const [chosen, hooks] = [treeIn(draft.index), HookCopy.of(git)];
  const message = hooks ? `${tidied(hooks.check(chosen, given.message))}\n` : given.message;
  const index = hooks?.index ?? draft.index;
  const tree = hooks ? treeIn(index) : chosen;
  const [all, byHooks] = [
    git.differences(index, draft.base),
    tree === chosen ? new Map() : git.differences(index, chosen),
  ];
  const { files } = describe(git, { ...draft, index });
  if (all.size === 0) return { commit: null, files };

  const options = [...(parent ? ['-p', parent] : []), ...(git.isOn('commit.gpgSign') ? ['-S'] : [])];
  const id = git.text(['commit-tree', ...options, tree], {
    input: message,
    failure: (output) =>
      new GuardError(
        'io',
        `Git could not make the commit, so nothing was committed. It said:\n${quotedLines(output.trim())}`,
      ),
  });
  given.lock.confirm();
  const isPublished = publish(git, {
    commit: id,
    parent,
    reason: `commit${parent ? '' : ' (initial)'}: ${oneLine(message.split('\n', 1).join(), 200)}`,
    restage(real) {
      refuseDuringMerge(git.record);
      return restaged(git, git.differences(real, draft.base), { files: draft.files, all, byHooks });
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
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+/, '')
    .trimEnd();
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
  return `${git.text(['interpret-trailers', '--no-divider', '--if-exists=addIfDifferent', ...options], { input: `${message}\n` })}\n`;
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

function unapprovedError(observed: string[]): GuardError {
  return new GuardError(
    'declined',
    `Nothing was committed. These changed while the agent's command ran, but may be a person's saves: ${inlineList(observed, 20, named)}.`,
    {
      hints: [
        'To look first, run the same command with `diff` for `commit`, and no message.',
        'To take them too, add --yes. Or name the files to commit.',
      ],
      facts: { observed },
    },
  );
}
