// Finds changes and agents in the log.
import { shortName } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import { commandWord, inlineList, named } from '../lib/text.js';
import { needlesFor, readChanges, underAny } from './histories.js';
import type { Author, Change } from './rules/change.js';
import type { ChangeRecord } from './store/location.js';
import { agentsInLog, needleFor, readLogBackwards, readLogEnd } from './store/log.js';
import { checkStore } from './store/setup.js';

/** A change can take several lines of the log, so this many are read for each that is wanted. */
const PARTS_ALLOWED_FOR = 4;

/** Whose work, by whole ids. All of the given parts must hold. */
export interface WorkFilter {
  /** Their subagents count too. */
  agent?: string | string[];
  turns?: string[];
  since?: Date;
}

/** The author and time of a change or of a kept copy. */
export type Authored = Omit<Author, 'certainty'> & Pick<Change, 'at' | 'byGit' | 'undoes'>;

/** The one meaning of `--agent`, `--turn` and `--since`, for `changes`, `undo`, `diff` and `commit`. */
export function selectionOf({ agent = [], turns, since }: WorkFilter) {
  const [agents, from] = [[agent].flat(), since?.toISOString() ?? ''];
  const matches = (at: string, byAgents: (string | undefined)[], inTurns: (string | undefined)[]): boolean =>
    at >= from &&
    (agents.length === 0 || agents.some((id) => byAgents.includes(id))) &&
    (!turns || turns.some((id) => inTurns.includes(id)));
  return {
    isChosen: (deed: Authored | undefined): boolean =>
      deed !== undefined && matches(deed.at, [deed.agent, deed.parent], [deed.turn]),
    /** Whether a `shared` change has a selected agent or turn among its candidates. */
    isShared: ({ at, candidates, candidateTurns = [] }: Authored): boolean =>
      candidates !== undefined && matches(at, candidates, candidateTurns),
  };
}

export interface ChangeFilter extends WorkFilter {
  /** Files or folders, relative to the checkout. A change then lists only its files among them. */
  paths?: string[];
  session?: string;
  /** At most this many, the latest. */
  last?: number;
  /**
   * Merges the files that git wrote into the rest of their call's change. The result is `byGit` only if every part is.
   */
  wholeCalls?: boolean;
}

/** Oldest first, from every checkout, with the `shared` changes that may match. A long command's parts are joined. */
export function selectChanges(record: ChangeRecord, filter: ChangeFilter = {}): Change[] {
  const { paths = [], agent = [], turns, session, since, last, wholeCalls } = filter;
  const ids = turns ?? [agent, session ?? []].flat();
  const holding =
    (paths.length > 0 ? needlesFor(paths) : undefined) ?? (ids.length > 0 ? ids.map(needleFor) : undefined);
  const [wanted, { isChosen, isShared }] = [underAny(paths), selectionOf(filter)];
  const selected = new Map<string, Change>();
  const isUnfiltered = paths.length === 0 && ids.length === 0 && !since;
  const lines =
    last && isUnfiltered && checkStore(record)
      ? readLogEnd(record, last * PARTS_ALLOWED_FOR)
      : readChanges(record, { holding, since });
  for (const change of lines) {
    if (!(isChosen(change) || isShared(change)) || (session !== undefined && change.session !== session))
      continue;
    if (paths.length > 0)
      change.files = change.files.filter(({ path, from = path }) => wanted(path) || wanted(from));
    if (change.files.length === 0) continue;
    const key = change.byGit && !wholeCalls ? `${change.id} by git` : change.id;
    const earlier = selected.get(key);
    selected.set(key, earlier ? joinParts(earlier, change) : change);
  }
  return [...selected.values()].slice(last ? -last : 0);
}

export function joinParts(earlier: Change, later: Change): Change {
  const files = new Map(earlier.files.map((file) => [file.path, file]));
  for (const file of later.files) {
    const first = files.get(file.path);
    files.set(file.path, first ? { ...first, after: file.after, hunks: undefined } : file);
  }
  const byGit = earlier.byGit && later.byGit;
  const undoes = earlier.undoes && [...new Set([...earlier.undoes, ...(later.undoes ?? [])])];
  return {
    ...earlier,
    byGit,
    undoes,
    files: [...files.values()].filter(({ before, after }) => before || after),
  };
}

/** The parts of the one change whose id holds `part`. */
export function findChange(record: ChangeRecord, part: string): Change[] {
  const found = readChanges(record, { holding: [needleForPart('change', part)] });
  const id = theOnly(
    'change',
    part,
    found.map((change) => change.id),
  );
  return found.filter((change) => change.id === id);
}

/** The whole id of the one turn whose id holds `part`. `unlogged` is what turns did that the log does not show. */
export function findTurn(record: ChangeRecord, part: string, unlogged: Authored[]): string {
  const deeds = [...readChanges(record, { holding: [needleForPart('turn', part)] }), ...unlogged];
  return theOnly(
    'turn',
    part,
    deeds.flatMap(({ turn, candidateTurns = [] }) => turn ?? candidateTurns),
  );
}

/** The latest turn that changed a file, of these agents if there are any. */
export function lastTurn(record: ChangeRecord, agents: string[], unlogged: Authored[]): string {
  const { isChosen } = selectionOf({ agent: agents });
  // A prompt such as "undo that" must not become the turn that is meant.
  const counts = (deed: Authored): boolean =>
    Boolean(deed.agent) && !deed.byGit && !deed.undoes && isChosen(deed);
  let latest = unlogged.findLast(counts);
  for (const change of checkStore(record) === undefined ? [] : readLogBackwards(record)) {
    if (latest && latest.at > change.at) break;
    if (counts(change)) latest = change;
    if (latest === change) break;
  }
  if (!latest?.agent) throw notFoundError('turn', 'last');
  if (latest.turn) return latest.turn;
  const name = shortName(latest.agent);
  throw new GuardError(
    'not-found',
    `The latest change is by ${named(name)}, whose prompt was not seen, so it is in no turn.`,
    {
      hints: [`For that agent's work, give this in place of --turn: --agent ${commandWord(name)}`],
    },
  );
}

/** The whole id of the one agent whose id or short name holds `part`. `others` may have made no change. */
export function findAgent(record: ChangeRecord, part: string, others: string[]): string {
  // A short name is an id's client and its last eight characters, so only those are sure to be in the log.
  const needle = needleForPart('agent', /^[a-z]+-(\w{8})$/.exec(part)?.[1] ?? part);
  const ids = [...(checkStore(record) === undefined ? [] : agentsInLog(record, needle)), ...others];
  return theOnly('agent', part, ids, (id) => id.includes(part) || shortName(id) === part);
}

function needleForPart(kind: string, part: string): string {
  if (part === '') throw new GuardError('usage', `The ${kind}'s id is empty.`);
  return needleFor(part).slice(1);
}

function theOnly(
  kind: string,
  part: string,
  all: string[],
  matches = (id: string) => id.includes(part),
): string {
  const ids = [...new Set(all)].filter(matches);
  const only = ids.includes(part) ? part : ids.length === 1 && ids[0];
  if (only) return only;
  if (ids.length === 0) throw notFoundError(kind, part);
  throw new GuardError('usage', `${JSON.stringify(part)} matches several ${kind}s: ${inlineList(ids, 5)}.`, {
    facts: { matches: ids.slice(0, 100) },
  });
}

function notFoundError(kind: string, part: string): GuardError {
  return new GuardError('not-found', `No recorded ${kind} matches ${JSON.stringify(part)}.`, {
    hints: ['To list the changes: session-guard changes'],
  });
}
