// Who changed a file. Every call's start and end scans the files that it could change, so a difference that a scan
// finds arose while exactly the calls that are open then were open. Those are its suspects.
import type { Replacement } from '../../hosts/hook-event.js';
import { isUnder } from '../../lib/relative-paths.js';
import type { Author, FileEntry } from './change.js';

/** A path that a call says it will change. */
export interface NamedPath {
  path: string;
  /** The call removes the path and all under it. */
  removes?: true;
  /** A fingerprint of the whole text that it writes, where that is known. */
  expected?: string;
  /** An edit tool's own strings. */
  replacements?: Replacement[];
  movedFrom?: string;
}

/** A tool call that has begun and has not been closed. */
export interface OpenCall {
  /** The same for as long as the call is open, and for no other call. */
  id: string;
  agent: string;
  parent?: string;
  prompt?: string;
  turn?: string;
  tool?: string;
  /** A command may change any file. An edit tool changes only those that it names. */
  command: boolean;
  names: NamedPath[];
  /** For a command: it runs no program whose writes are unknown, so `names` lists all that it changes. */
  fullyKnown?: boolean;
  /** For a command: it may set files aside and put them back, as a stash or a pre-commit hook does. */
  setsAside?: boolean;
  /** For a command: the newest stash when it began. */
  stash?: string;
  /** The paths in which an edit's own change has been found. */
  done?: string[];
  /** The scan at its start has not finished, so what differs now may be older than the call. */
  starting?: boolean;
  /** It was put to the person. No client reports a Yes, so it counts as not running until it reports its end. */
  waiting?: boolean;
  /** For a call that is ending: by the duration that its client reports, it did not start before this time. */
  ranFrom?: number;
  /** No dialog explains why it started so late, so the report of its end may be what was late. */
  mayHaveRunEarlier?: boolean;
  /** It may still be running, though its agent has moved on. */
  background?: boolean;
  /** Set during the scan that closes it. `abandoned`: it never reported back, so it may never have run. */
  ending?: 'succeeded' | 'failed' | 'abandoned';
}

/**
 * Why a call is suspected, from the strongest evidence to the weakest:
 * - `text`: the file shows the edit tool's own strings.
 * - `names`: the call names the file, and changes nothing that it does not name.
 * - `running`: it is a command that may write any file.
 * - `unlikely`: all of its writes seemed to be known, and this is not among them.
 * - `background`: it is a background command, or one whose end was not reported or not scanned.
 */
const EVIDENCE = ['text', 'names', 'running', 'unlikely', 'background'] as const;
type Evidence = (typeof EVIDENCE)[number];

export interface Suspect
  extends Pick<OpenCall, 'id' | 'agent' | 'parent' | 'prompt' | 'turn' | 'tool' | 'command'> {
  evidence: Evidence;
  /** The call is not known to have started. It counts only if it later reports that it ran. */
  idle?: boolean;
  /**
   * Set once the call has reported its end. True if it succeeded without waiting at a dialog, during which the person
   * could have saved the file.
   */
  confirmed?: boolean;
  /** The command never reported its end. It may have written the file, but so may the person, after it had stopped. */
  unreported?: boolean;
}

/** One file's move from one version to the next, before it is part of a change. */
export interface Step extends FileEntry {
  suspects: Suspect[];
  byGit?: boolean;
  fromStash?: true;
  /** The commit that was checked out before it. */
  head?: string;
  /** When the file changed, or for a deletion, when that was seen. */
  changedAt: number;
  /** It is the sum of several steps, so the file was written more than once. */
  merged?: boolean;
  /** For the deletion that is half of a rename, the file's new path. */
  to?: string;
}

/** A file that differs from its last recorded version. */
export interface ScannedFile {
  path: string;
  deleted: boolean;
  /** Whether the file's text has this fingerprint. */
  matches(fingerprint: string): boolean;
}

/** The tool of the call that stands for a whole program run by `exec`. */
export const WRAPPED_PROGRAM = 'exec';

export function suspectOf(call: OpenCall, evidence: Evidence, idle?: boolean): Suspect {
  const { id, agent, parent, prompt, turn, tool, command } = call;
  return { id, agent, parent, prompt, turn, tool, command, evidence, idle };
}

/** The calls that could have made a difference which no edit tool's strings explain. */
export function suspectsOf(file: ScannedFile, calls: OpenCall[]): Suspect[] {
  // An agent's command that runs another agent through `exec` is only waiting for it.
  const parents = new Set(calls.filter(({ tool }) => tool === WRAPPED_PROGRAM).map(({ parent }) => parent));
  const working = calls.filter(({ command, agent }) => !command || !parents.has(agent));
  const nameIn = (call: OpenCall): NamedPath | undefined => call.names.findLast((name) => covers(name, file));
  // If the file holds exactly the text that a command's line spelled out, the other calls are no longer suspects.
  const authors = working.filter((call) => {
    const expected = call.command && nameIn(call)?.expected;
    return expected && file.matches(expected);
  });
  if (authors.length > 0)
    return authors.map((call) => suspectOf(call, call.fullyKnown ? 'names' : 'running', isIdle(call)));
  return working.flatMap((call) =>
    call.command ? commandSuspect(call, nameIn(call)) : editSuspect(call, nameIn(call), file),
  );
}

function commandSuspect(call: OpenCall, name: NamedPath | undefined): Suspect | [] {
  if (call.background && call.ending !== 'succeeded' && call.ending !== 'failed')
    return suspectOf(call, 'background');
  if (!call.fullyKnown || name?.expected) return suspectOf(call, 'running', isIdle(call));
  if (name) return suspectOf(call, 'names', isIdle(call));
  return isIdle(call) ? [] : suspectOf(call, 'unlikely');
}

function editSuspect(call: OpenCall, name: NamedPath | undefined, { path }: ScannedFile): Suspect | [] {
  if (!name || call.done?.includes(path)) return [];
  // An edit whose text is not in the file has probably not run: it may be waiting, or have been declined.
  const idle = isIdle(call) || Boolean(name.expected ?? name.replacements);
  return suspectOf(call, 'names', idle);
}

function isIdle({ waiting, starting }: OpenCall): boolean {
  return Boolean(waiting || starting);
}

function covers(name: NamedPath, file: ScannedFile): boolean {
  return name.removes
    ? file.deleted && isUnder(file.path, name.path)
    : !file.deleted && file.path === name.path;
}

/** Updates a step's suspects with how the calls that are ending turned out, and drops those that never ran. */
export function withOutcomes(step: Step, calls: OpenCall[]): Step {
  const suspects = step.suspects.flatMap((suspect): Suspect | [] => {
    const call = calls.find(({ id }) => id === suspect.id);
    // A client may tell of a dialog only some seconds after it opened.
    if (call && !call.ending) return call.waiting ? { ...suspect, idle: true } : suspect;
    const ran = call?.ending === 'succeeded' || (call?.ending === 'failed' && call.command);
    if (!ran && (suspect.idle || call?.ending === 'failed')) return [];
    if (call?.ranFrom && step.changedAt < call.ranFrom) {
      if (!call.mayHaveRunEarlier) return [];
      if (suspect.evidence !== 'text') return { ...suspect, evidence: 'background', idle: false };
    }
    const neverReported = !ran && suspect.confirmed === undefined;
    if (neverReported && suspect.evidence !== 'text' && suspect.tool !== WRAPPED_PROGRAM) {
      // An interrupted command may well have written the file, so it remains a suspect beside those that reported their
      // end.
      const isRival = suspect.command && ['names', 'running'].includes(suspect.evidence);
      return { ...suspect, evidence: isRival ? 'running' : 'background', unreported: true };
    }
    if (!call || !ran) return suspect;
    const name = call.names.findLast(({ path }) => path === step.path);
    // Somebody may have written over an edit tool's file, since it does not hold the text that the tool wrote.
    const contested = !call.command && name?.expected;
    const doubted = suspect.evidence === 'names' && (call.ending !== 'succeeded' || contested);
    return {
      ...suspect,
      evidence: doubted ? 'running' : suspect.evidence,
      idle: false,
      confirmed: call.ending === 'succeeded' && !isIdle(call),
    };
  });
  return { ...step, suspects };
}

/** The suspects with the strongest evidence. */
export function mainSuspects({ suspects }: Pick<Step, 'suspects'>): Suspect[] {
  const active = suspects.filter(({ idle, evidence }) => !idle || evidence === 'text');
  const strongest = EVIDENCE.find((level) => active.some(({ evidence }) => evidence === level));
  return active.filter(({ evidence }) => evidence === strongest);
}

/** Lower is stronger. A step with no suspect comes last. */
export function uncertaintyOf(step: Step): number {
  const evidence = mainSuspects(step)[0]?.evidence;
  return evidence ? EVIDENCE.indexOf(evidence) : EVIDENCE.length;
}

export interface Attribution extends Author {
  /** The call that it is attributed to, unless it is `shared` or `outside`. */
  call?: Suspect;
}

export function attribute(step: Step): Attribution {
  const main = mainSuspects(step);
  const call =
    main.find(({ confirmed }) => confirmed) ?? main.findLast(({ unreported }) => !unreported) ?? main.at(-1);
  if (!call) return { certainty: 'outside' };
  const candidates = [...new Set(main.map(({ agent }) => agent))].sort();
  if (candidates.length > 1 || call.evidence === 'background' || call.unreported) {
    const candidateTurns = [...new Set(main.flatMap(({ turn }) => turn ?? []))];
    return { certainty: 'shared', candidates, ...(candidateTurns.length > 0 && { candidateTurns }) };
  }
  const { agent, parent, prompt, turn, tool } = call;
  return { certainty: isCertain(step, call) ? 'named' : 'observed', agent, parent, prompt, turn, tool, call };
}

/**
 * A call is certainly the author if the file shows its text. Otherwise it must have named the file, reported success,
 * and been the only plausible suspect.
 */
function isCertain({ suspects, merged }: Step, call: Suspect): boolean {
  if (call.evidence === 'text') return true;
  const isAlone = suspects.every(({ id, evidence }) => id === call.id || evidence === 'unlikely');
  return call.evidence === 'names' && Boolean(call.confirmed) && isAlone && !merged;
}
