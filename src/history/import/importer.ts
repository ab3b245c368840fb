import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { HISTORIES, SOURCE_NAMES } from '../../hosts/histories.js';
import { asGuardError, GuardError } from '../../lib/errors.js';
import { addCount } from '../../lib/lists.js';
import { statOf } from '../../workspace/files.js';
import { membershipTest } from './membership.js';
import { readSource } from './read-source.js';
import {
  findTranscripts,
  type Root,
  rootAt,
  statTranscript,
  type TranscriptFile,
  usualRoots,
} from './roots.js';
import type { ImportOptions, ReadResult } from './turn-batcher.js';

const MAX_SCANS = 10;
const LINES_NAME = /\.(jsonl|ndjson)\b/;

export interface Pass {
  /** The transcripts and databases that were read. */
  files: string[];
  /** How many messages each conversation gained. */
  added: Map<string, number>;
  /** Files that could not be imported. The others still were. */
  problems: { path: string; error: GuardError }[];
  /** Files that are not transcripts, or are still too short to tell. */
  skipped: string[];
}

/** Imports every transcript under its roots, not just the newest. It remembers which have not changed. */
export class TranscriptImporter {
  readonly roots: Root[];
  /** The folders that the last scan went through. */
  folders: string[] = [];
  readonly #rules: ImportOptions;
  #known = new Map<string, TranscriptFile>();

  /** With no paths: this workspace's conversations, wherever the programs usually keep them. */
  constructor(
    private readonly guard: Guard,
    paths: string[],
    { afresh = false } = {},
  ) {
    if (!guard.config.history)
      throw new GuardError(
        'bad-config',
        'Conversations are not recorded here: the config says "history": false.',
      );
    const targets = paths.map((given) => path.resolve(guard.cwd, given));
    for (const target of targets) {
      const stats = statOf(target);
      if (!stats) throw new GuardError('not-found', `There is no file or folder ${target}.`);
      if (!stats.isFile() && !stats.isDirectory()) {
        throw new GuardError('usage', `${target} is a pipe or a device. Save its content to a file first.`);
      }
    }
    this.roots = paths.length > 0 ? targets.map(rootAt) : usualRoots(guard.env);
    this.#rules = { afresh, accepts: paths.length > 0 ? undefined : membershipTest(guard.workspace) };
  }

  /** Imports all that has changed. If `touched` lists the only changed files, the roots are not scanned. */
  pass(touched?: Iterable<string>): Pass {
    const pass: Pass = { files: [], added: new Map(), problems: [], skipped: [] };
    let changed = touched && this.#stillInPlace(touched);
    for (let attempt = 0; attempt < MAX_SCANS; attempt++) {
      changed ??= this.#findChanged(pass);
      // Oldest first, so that a rotated file's last turns come before its successor's first.
      changed.sort((a, b) => a.modifiedMs - b.modifiedMs);
      if (changed.every((found) => this.#read(found, pass))) break;
      changed = undefined;
    }
    return pass;
  }

  /** Whether this file was found before, so that a pass can check it without scanning the roots. */
  knows(file: string): boolean {
    return this.#known.has(file);
  }

  #stillInPlace(paths: Iterable<string>): TranscriptFile[] | undefined {
    const changed: TranscriptFile[] = [];
    for (const file of paths) {
      const before = this.#known.get(file);
      const now = before && statTranscript(file, before.root);
      if (!now || now.inode !== before?.inode) return undefined;
      if (now.signature !== before.signature) changed.push(now);
    }
    return changed;
  }

  #findChanged(pass: Pass): TranscriptFile[] {
    const { files, folders, failures } = findTranscripts(this.roots);
    for (const [target, error] of failures) pass.problems.push({ path: target, error: asGuardError(error) });
    this.folders = folders;
    const before = this.#known;
    const isSame = (found: TranscriptFile): boolean => before.get(found.path)?.signature === found.signature;
    this.#known = new Map(files.filter(isSame).map((found) => [found.path, found]));
    return files.filter((found) => !this.#known.has(found.path));
  }

  /** False if the file has been moved since it was found: its turns are then under a name not yet seen. */
  #read(found: TranscriptFile, pass: Pass): boolean {
    try {
      if (found.root.unsupported) throw unknownFormatError(found.path, found.root.unsupported);
      const reading = readSource(this.guard, found.path, this.#rules, found.inode);
      if (!reading) return false;
      this.#tally(found, reading, pass);
    } catch (thrown) {
      const error = asGuardError(thrown);
      pass.problems.push({ path: found.path, error });
      // A full disk or a busy database may pass, so the file is tried again without having to change.
      if (error.code !== 'unsupported' && error.code !== 'too-large') {
        this.#known.delete(found.path);
        return true;
      }
    }
    this.#known.set(found.path, found);
    return true;
  }

  #tally({ path: file, root }: TranscriptFile, { verdict, added }: ReadResult, pass: Pass): void {
    for (const [conversation, count] of added) addCount(pass.added, conversation, count);
    const isSideFile = HISTORIES.some(({ sideFiles }) => sideFiles?.test(file));
    const seemsTranscript = LINES_NAME.test(path.basename(file)) && !isSideFile;
    const expected = root.file === file || (verdict === 'unknown' && seemsTranscript);
    if (verdict === 'read') pass.files.push(file);
    else if (expected && verdict !== 'pending') throw unknownFormatError(file);
    else if (verdict !== 'foreign') pass.skipped.push(file);
  }
}

export function unknownFormatError(
  target: string,
  fault = 'is not a conversation in a known format',
): GuardError {
  return new GuardError('unsupported', `${target} ${fault}.`, {
    hints: [`The formats are those of ${SOURCE_NAMES}.`],
  });
}
