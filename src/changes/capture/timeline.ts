// Works out how the files of one scan got from their recorded versions to those on disk: step by step, each with
// its suspects, continuing from the steps that earlier scans held back.
import { groupBy } from '../../lib/lists.js';
import {
  mainSuspects,
  type OpenCall,
  type Step,
  type Suspect,
  suspectOf,
  suspectsOf,
  uncertaintyOf,
  withOutcomes,
} from '../rules/attribution.js';
import { type FileEntry, isLink, modeOf, type Version, versionOf } from '../rules/change.js';
import { type Edit, hasFingerprint, splitByEdits } from '../rules/edits.js';
import { isProven, isSuspect, mergeSteps, mustWait, otherHalfOf, withStep } from '../rules/net-effect.js';
import { findRenames } from '../rules/renames.js';
import type { ChangeRecord } from '../store/location.js';
import { type BlobReader, blobId } from '../store/objects.js';
import type { Snapshot } from '../store/snapshot.js';
import type { Differences, Scan } from './capture.js';
import { placedByGit } from './placed-by-git.js';

/** File times come from a coarser clock than `Date`, and may lag it. */
export const CLOCK_SLACK_MS = 50;

interface Inputs {
  record: ChangeRecord;
  scan: Scan;
  snapshot: Snapshot;
  found: Differences;
  calls: OpenCall[];
  reader: BlobReader;
  /** Keeps the bytes of a version that the file had between two scans. */
  store(version: Version, bytes: Buffer): void;
}

interface OpenEdit extends Edit {
  call: OpenCall;
}

export class Timeline {
  /** The open edits whose text this scan has found, with `done` brought up to date. */
  readonly editsFound = new Set<OpenCall>();
  /** Each file's steps that are not logged yet, oldest first. */
  private readonly steps: Map<string, Step[]>;
  /** Each file's version after the undos applied so far, which the snapshot does not have yet. */
  private readonly reached = new Map<string, Version | undefined>();
  /** False if the snapshot was incomplete. It is then unknown when a difference arose, or which calls were running. */
  private readonly isComplete: boolean;

  constructor(private readonly inputs: Inputs) {
    const { snapshot, scan } = inputs;
    this.isComplete = scan.state.scannedAt !== undefined && !snapshot.isNew;
    this.steps = groupBy(snapshot.held, ({ path }) => path);
  }

  versionOnDisk(name: string): Version | undefined {
    const { found, snapshot } = this.inputs;
    return found.changed.has(name) ? found.changed.get(name)?.version : snapshot.version(name);
  }

  /** Advances the timeline over an undo of these files, and returns the steps that must be logged before the undo. */
  advancePastUndo(files: FileEntry[]): Step[] {
    this.advance(new Map(files.map(({ path, before }) => [path, before])));
    for (const { path, after } of files) this.reached.set(path, after);
    return this.release(new Map(files.map(({ path }) => [path, Infinity])));
  }

  /** Goes on to the versions on disk, and returns the steps to log now and those to hold back. */
  finish(): { released: Step[]; held: Step[] } {
    const { found, calls, scan } = this.inputs;
    // An earlier scan may have seen the edit that is now ending, and attributed it to another call's step.
    const reported = calls.flatMap(({ command, ending, names }) =>
      !command && ending === 'succeeded'
        ? names.map(({ path }) => path).filter((path) => this.steps.has(path))
        : [],
    );
    const paths = [...found.changed.keys(), ...this.reached.keys(), ...reported];
    this.advance(new Map(paths.map((path) => [path, this.versionOnDisk(path)])));

    const counts = new Map<string, number>();
    for (const [path, steps] of this.steps) {
      const settled = steps.map((step) => withOutcomes(step, calls));
      this.steps.set(path, settled);
      // A file's steps are logged in order, so releasing one step also releases all earlier ones.
      const last = settled.findLastIndex((step) => !mustWait(step, calls, scan.holding ?? 'running'));
      counts.set(path, last + 1);
    }
    return { released: this.release(counts), held: [...this.steps.values()].flat() };
  }

  private stepsOf(path: string): Step[] {
    return this.steps.get(path) ?? [];
  }

  /** Takes the given number of steps from the start of each file's list, and the other half of any rename among them. */
  private release(counts: Map<string, number>): Step[] {
    const due = [...counts].flatMap(([path, count]) => this.stepsOf(path).slice(0, count));
    for (const step of due) {
      const half = this.otherHalfOf(step);
      if (!half) continue;
      const [steps, count] = [this.stepsOf(half.path), counts.get(half.path) ?? 0];
      due.push(...steps.slice(count, steps.indexOf(half) + 1));
      counts.set(half.path, Math.max(count, steps.indexOf(half) + 1));
    }
    return [...counts].flatMap(([path, count]) =>
      this.stepsOf(path)
        .splice(0, count)
        .map((step) => withOutcomes(step, this.inputs.calls)),
    );
  }

  private advance(versions: Map<string, Version | undefined>): void {
    const { calls, reader } = this.inputs;
    const named = new Set(calls.flatMap(({ names }) => names.map(({ path }) => path)));
    const wanted = [...versions].filter(
      ([path]) =>
        this.isComplete || named.has(path) || this.steps.has(path) || this.inputs.snapshot.entry(path),
    );
    const steps = this.splitOffGit(wanted.flatMap(([path, after]) => this.stepsTo(path, after)));
    this.pairRenames(steps);
    const adopted = new Set(this.inputs.scan.adopted);
    const changes = steps.filter((found) => !this.isSilent(found, adopted.has(found.path)));
    const sources = changes.filter(({ to }) => to !== undefined);
    const add = (step: Step): void => {
      this.steps.set(step.path, withStep(this.stepsOf(step.path), step, reader.read));
    };
    const origins = new Map(
      sources.map(({ path }) => [path, this.stepsOf(path).findLast(({ from }) => from)]),
    );
    // Files are logged in the order in which they were found, though the sources of renames are added first.
    for (const { path } of changes) this.steps.set(path, this.stepsOf(path));
    for (const step of sources) add(step);
    for (const step of changes.filter(({ to }) => to === undefined))
      add(step.from === undefined ? step : this.withSource(step, origins.get(step.from)));
  }

  /**
   * Resolves a chain of renames. If the file reached its previous name in the step `arrival`, the rename is recorded
   * from the name that it had before that.
   */
  private withSource(step: Step, arrival: Step | undefined): Step {
    if (this.otherHalfOf(step)) return step;
    const source = arrival && this.otherHalfOf(arrival);
    if (!source || source.path === step.path) return { ...step, from: undefined };
    source.to = step.path;
    return { ...step, from: source.path, suspects: source.suspects };
  }

  private otherHalfOf(step: Step): Step | undefined {
    return otherHalfOf(step, (path) => this.stepsOf(path));
  }

  /** One step for each open edit that the file shows, and one for whatever else has changed in it. */
  private stepsTo(path: string, after: Version | undefined): Step[] {
    const { snapshot, found, scan } = this.inputs;
    const before = this.reached.has(path) ? this.reached.get(path) : snapshot.version(path);
    const changedAt = found.changed.get(path)?.changedAt ?? Date.now();
    const fresh: Step = { path, before, after, changedAt, head: scan.head, suspects: [] };
    const withSuspects = (step: Step): Step => ({ ...step, suspects: this.suspectsFor(step) });
    const unexplained = before === after ? [] : [withSuspects(fresh)];

    const edits = this.editsOf(path);
    if (edits.length === 0) return unexplained;
    const split = before === after ? undefined : this.splitByEdits(fresh, edits, withSuspects);
    const held = this.stepsOf(path).at(-1);
    // A step that was found before the edit began is not its work, even if the edit wrote the same text.
    const isOverlooked = ({ call, ran }: OpenEdit): boolean =>
      !split?.some((step) => isProven(step) && isSuspect(step, call.id)) &&
      ((ran && Boolean(call.starting)) || (held !== undefined && isSuspect(held, call.id)));
    if (!held || isProven(held) || !edits.some(isOverlooked)) return this.markEditsDone(split) ?? unexplained;

    // The held step may be an edit that was half written, or one that had not yet reported. Try again from before it.
    const whole = unexplained[0] ? mergeSteps(held, unexplained[0]) : held;
    const again = this.splitByEdits(whole, edits, (step) => ({ ...step, suspects: whole.suspects }));
    if (again) this.stepsOf(path).pop();
    return this.markEditsDone(again ?? split) ?? unexplained;
  }

  private editsOf(path: string): OpenEdit[] {
    return this.inputs.calls.flatMap((call) => {
      const isPending = !call.command && !call.done?.includes(path) && call.ending !== 'failed';
      const name = isPending ? call.names.findLast((named) => named.path === path) : undefined;
      if (!name?.replacements && !name?.expected) return [];
      const { replacements, expected } = name;
      return { call, replacements, expected, ran: call.ending === 'succeeded' };
    });
  }

  /** Undefined unless the file shows at least one of the edits. */
  private splitByEdits(
    whole: Step,
    edits: OpenEdit[],
    withSuspects: (step: Step) => Step,
  ): Step[] | undefined {
    const { reader } = this.inputs;
    const { after } = whole;
    const textOf = (version: Version): string | undefined =>
      isLink(version) ? undefined : reader.read(version)?.toString('latin1');
    // Skip reading the old text, which may need git, if every edit is a whole-file write that reported success.
    const needsOld = edits.some(({ replacements, ran }) => replacements || !ran);
    const old = (needsOld && whole.before && textOf(whole.before)) || '';
    const text = after && textOf(after);
    if (!after || text === undefined) return undefined;
    const stages = splitByEdits(old, text, edits);
    const proven = new Set(stages.flatMap(({ by }) => by?.call.id ?? []));
    if (proven.size === 0) return undefined;

    let before = whole.before;
    return stages.map((stage, index): Step => {
      const version =
        index === stages.length - 1 ? after : this.keep(Buffer.from(stage.text, 'latin1'), after);
      const step = { ...whole, before, after: version };
      before = version;
      if (stage.by) {
        const { call } = stage.by;
        const suspects = [suspectOf(call, 'text', call.waiting)];
        return { ...step, suspects, hunks: stage.hunks, byGit: undefined, merged: undefined };
      }
      const others = withSuspects(step).suspects.filter(({ id }) => !proven.has(id));
      const reworked = (stage.reworks ?? []).map(({ call }) => suspectOf(call, 'unlikely'));
      return { ...step, suspects: [...others, ...reworked] };
    });
  }

  /**
   * Once an edit is proven to have made one step, clears it as a suspect for the file's other steps. Returns `steps`.
   */
  private markEditsDone(steps: Step[] | undefined): Step[] | undefined {
    for (const step of steps?.filter(isProven) ?? []) {
      for (const call of this.inputs.calls.filter(({ id }) => isSuspect(step, id))) {
        call.done = [...(call.done ?? []), step.path];
        this.editsFound.add(call);
        const cleared = (held: Step): Step => ({
          ...held,
          suspects: held.suspects.filter(({ id }) => id !== call.id),
        });
        this.steps.set(step.path, this.stepsOf(step.path).map(cleared));
      }
    }
    return steps;
  }

  /** Stores an intermediate version of a file, with the same mode as `like`. */
  private keep(bytes: Buffer, like: Version): Version {
    const version = versionOf(modeOf(like), blobId(bytes));
    this.inputs.store(version, bytes);
    return version;
  }

  private suspectsFor({ path, after, changedAt }: Step): Suspect[] {
    const { calls, reader, scan } = this.inputs;
    const matches = (expected: string): boolean => {
      const bytes = after && reader.read(after);
      return Boolean(bytes && hasFingerprint(bytes, expected));
    };
    const suspects = suspectsOf({ path, deleted: !after, matches }, calls);
    const earlier = scan.missedBy?.(path, changedAt);
    if (!earlier) return suspects;
    const agents = new Set([...earlier, ...mainSuspects({ suspects }).map(({ agent }) => agent)]);
    return [...agents].map((agent) => ({ id: '', agent, command: true, evidence: 'background' }));
  }

  /** Marks what git put in place, and splits a step in which a file was changed again after that. */
  private splitOffGit(steps: Step[]): Step[] {
    const { record, scan, reader } = this.inputs;
    const isByEditTool = (step: Step): boolean =>
      isProven(step) ||
      (step.suspects.length > 0 && step.suspects.every(({ command, idle }) => !command && !idle));
    const unexplained = this.isComplete ? steps.filter((step) => !isByEditTool(step)) : [];
    const placed = placedByGit(record, unexplained, { ...scan, read: reader.read });
    const { whole, partly, base = scan.head } = placed;
    return steps.flatMap((step) => {
      const bytes = partly.get(step);
      if (!bytes || !step.after) return whole.has(step) ? { ...step, byGit: true, head: base } : step;
      const between = this.keep(bytes, step.after);
      return [
        { ...step, after: between, byGit: true, head: base },
        { ...step, before: between, head: scan.git?.head },
      ];
    });
  }

  private pairRenames(steps: Step[]): void {
    const { calls, reader } = this.inputs;
    if (steps.every(({ after }) => after)) return;
    const stated = calls.flatMap(({ names }) =>
      names.flatMap(({ path, movedFrom }) => (movedFrom ? [[path, movedFrom] as const] : [])),
    );
    const firsts = [...new Map(steps.toReversed().map((step) => [step.path, step])).values()].reverse();
    for (const pair of findRenames(firsts, new Map(stated), reader)) {
      const [target, source] = pair as [Step, Step];
      const isOneCall =
        mainSuspects(target).some(({ id }) => isSuspect(source, id)) ||
        mainSuspects(source).some(({ id }) => isSuspect(target, id));
      const isNobodys = [target, source].some((step) => mainSuspects(step).length === 0);
      if (target.byGit !== source.byGit || !(isOneCall || isNobodys)) continue;
      // Both halves of a rename must be in one change, so they share the suspects of the less certain half.
      const { suspects } = uncertaintyOf(target) > uncertaintyOf(source) ? target : source;
      Object.assign(target, { from: source.path, suspects, hunks: undefined });
      Object.assign(source, { to: target.path, suspects });
    }
  }

  /** Whether a difference goes into the snapshot without being called a change. */
  private isSilent(step: Step, isAdopted: boolean): boolean {
    const { state, rulesChanged } = this.inputs.scan;
    const isNamed = step.suspects.some(({ evidence }) => evidence === 'text' || evidence === 'names');
    if (isNamed && !isAdopted) return false;
    if (!this.isComplete) return true;
    if (isAdopted) return !step.from;
    const isOld = step.changedAt < (state.scannedAt ?? 0) - CLOCK_SLACK_MS;
    return !step.before && !step.from && Boolean(rulesChanged) && isOld;
  }
}
