// Finds changes and agents in the log.
import { shortName } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import { inlineList } from '../lib/text.js';
import { needlesFor, readChanges, underAny } from './histories.js';
import { type Change, isBy } from './rules/change.js';
import type { ChangeRecord } from './store/location.js';
import { agentsInLog, needleFor, readLogBackwards, readLogEnd } from './store/log.js';
import { checkStore } from './store/setup.js';

/** A change can take several lines of the log, so this many are read for each that is wanted. */
const PARTS_ALLOWED_FOR = 4;

export interface ChangeFilter {
  /** Files or folders, relative to the checkout. A change then lists only its files among them. */
  paths?: string[];
  /** A whole id, or several. Subagents' changes count too, and `shared` ones for which the agent is a candidate. */
  agent?: string | string[];
  /** Whole ids. */
  turns?: string[];
  session?: string;
  since?: Date;
  /** At most this many, the latest. */
  last?: number;
  /** Joins what git brought with the rest of its call's change. That is `byGit` only if all of it is. */
  wholeCalls?: boolean;
}

/** Oldest first, from every checkout. The parts of a long command are joined into one change. */
export function selectChanges(
  record: ChangeRecord,
  { paths = [], agent, turns, session, since, last, wholeCalls }: ChangeFilter = {},
): Change[] {
  const agents = [agent ?? []].flat();
  const ids = turns ?? (agents.length > 0 ? agents : [session ?? []].flat());
  const holding =
    (paths.length > 0 ? needlesFor(paths) : undefined) ?? (ids.length > 0 ? ids.map(needleFor) : undefined);
  const [wanted, from] = [underAny(paths), since?.toISOString() ?? ''];
  const selected = new Map<string, Change>();
  const isUnfiltered = paths.length === 0 && ids.length === 0 && !since;
  const lines =
    last && isUnfiltered && checkStore(record)
      ? readLogEnd(record, last * PARTS_ALLOWED_FOR)
      : readChanges(record, { holding, since });
  for (const change of lines) {
    if (change.at < from || (session !== undefined && change.session !== session)) continue;
    if (turns && !turns.includes(change.turn ?? '')) continue;
    if (agents.length > 0 && !agents.some((id) => isBy(change, id) || change.candidates?.includes(id)))
      continue;
    if (paths.length > 0)
      change.files = change.files.filter(
        (file) => wanted(file.path) || (file.from !== undefined && wanted(file.from)),
      );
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
  if (part === '') throw new GuardError('usage', 'The id of a change is empty.');
  const found = readChanges(record, { holding: [needleFor(part).slice(1)] }).filter(({ id }) =>
    id.includes(part),
  );
  const id = theOnly(
    'change',
    part,
    found.map((change) => change.id),
  );
  return found.filter((change) => change.id === id);
}

/** The whole id of the one turn whose id holds `part`. `last` is the latest that changed a file, of `agents` if any. */
export function findTurn(record: ChangeRecord, part: string, agents: string[]): string {
  if (part === '') throw new GuardError('usage', 'The id of a turn is empty.');
  if (part !== 'last') {
    const turns = readChanges(record, { holding: [needleFor(part).slice(1)] }).flatMap(
      ({ turn }) => turn ?? [],
    );
    return theOnly(
      'turn',
      part,
      turns.filter((turn) => turn.includes(part)),
    );
  }
  // A prompt such as "undo that" must not become the turn that is meant.
  for (const change of checkStore(record) === undefined ? [] : readLogBackwards(record)) {
    const isTheirs = agents.length === 0 || agents.some((agent) => isBy(change, agent));
    if (change.turn && !change.byGit && !change.undoes && isTheirs) return change.turn;
  }
  return theOnly('turn', part, []);
}

/** The whole id of the one agent whose id or short name holds `part`. `others` are agents with no change, perhaps. */
export function findAgent(record: ChangeRecord, part: string, others: string[] = []): string {
  if (part === '') throw new GuardError('usage', 'The id of an agent is empty.');
  // A short name is an id's host and its last eight characters, so only those are sure to be in the log.
  const needle = needleFor(/^[a-z]+-(\w{8})$/.exec(part)?.[1] ?? part).slice(1);
  const ids = checkStore(record) === undefined ? [] : agentsInLog(record, needle);
  return theOnly(
    'agent',
    part,
    [...ids, ...others].filter((id) => id.includes(part) || shortName(id) === part),
  );
}

function theOnly(kind: string, part: string, found: string[]): string {
  const ids = [...new Set(found)];
  const only = ids.includes(part) ? part : ids.length === 1 && ids[0];
  if (only) return only;
  const hints = ['To list the changes: session-guard changes'];
  if (ids.length === 0)
    throw new GuardError('not-found', `No recorded ${kind} matches ${JSON.stringify(part)}.`, { hints });
  const some = inlineList(ids, 5);
  throw new GuardError('usage', `${JSON.stringify(part)} matches several ${kind}s: ${some}.`, {
    facts: { matches: ids.slice(0, 100) },
  });
}
