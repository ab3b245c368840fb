import path from 'node:path';
import { decodeText } from '../lib/encoding.js';
import { errnoOf, GuardError, messageOf } from '../lib/errors.js';
import { LIMITS } from '../lib/limits.js';
import { exists, listFolder, readBytes, statOf } from '../workspace/files.js';
import { committedLinkOut } from '../workspace/git/provenance.js';
import { isInState, linkOnWayTo } from '../workspace/own-folders.js';
import { physicalPath, upward, within } from '../workspace/paths.js';
import { type EmptyContainers, editSettings, type Settings } from './edit/settings.js';
import { openText, UneditableFile } from './edit/text-file.js';
import { type Receipt, readReceipt } from './receipt.js';
import { type InstallTarget, nameIn } from './target.js';

/** `before` and `after` are undefined where there is no file. */
export type Step =
  | { kind: 'write'; file: string; before: Buffer | undefined; after: Buffer | undefined }
  | { kind: 'move'; file: string; to: string }
  /** Removes a folder with all that is in it. */
  | { kind: 'discard'; file: string };

export interface LeftAlone {
  path: string;
  /**
   * `rival`: the person's own file has a name that we need. `theirs`: the person made or edited it.
   * `unfit`: it cannot be edited safely.
   */
  cause: 'rival' | 'theirs' | 'unfit';
  /** Follows the path, as in "does not parse as JSON". */
  reason: string;
}

/** What `init` or `uninstall` is going to do. It reads the disk as it would be after the steps so far, and writes nothing. */
export class Plan {
  readonly steps: Step[] = [];
  readonly leftAlone: LeftAlone[] = [];
  readonly receipt: Receipt;

  constructor(readonly target: InstallTarget) {
    this.receipt = readReceipt(target);
  }

  read(file: string): Buffer | undefined {
    const step = this.steps.findLast((earlier) => earlier.file === file);
    if (step) return step.kind === 'write' ? step.after : undefined;
    return readBytes(file, LIMITS.metadataBytes);
  }

  readText(file: string): string | undefined {
    const bytes = this.read(file);
    return bytes && decodeText(bytes);
  }

  /** Empty if the file is missing or unreadable. */
  textOf(file: string): string {
    return this.attempt(file, () => this.readText(file)) ?? '';
  }

  /** Undefined content removes the file. */
  write(file: string, content: string | Buffer | undefined): void {
    // A link inside `state/` is cleared by the write itself.
    if (this.hasUnsafeLink(isInState(file) ? path.dirname(file) : file)) return;
    const after = typeof content === 'string' ? Buffer.from(content) : content;
    const before = this.read(file);
    if (sameBytes(before, after)) return;
    if (!before) this.rememberEmptyFolder(file);
    const step = this.steps.findLast((earlier) => earlier.file === file);
    if (step?.kind === 'write') step.after = after;
    else this.steps.push({ kind: 'write', file, before, after });
  }

  move(file: string, to: string): void {
    if (this.hasUnsafeLink(path.dirname(file))) return;
    this.steps.push({ kind: 'move', file, to });
  }

  discard(folder: string): void {
    if (exists(folder) && !this.hasUnsafeLink(path.dirname(folder)))
      this.steps.push({ kind: 'discard', file: folder });
  }

  leave(file: string, cause: LeftAlone['cause'], reason: string): void {
    const name = nameIn(this.target, file);
    if (!this.leftAlone.some((left) => left.path === name))
      this.leftAlone.push({ path: name, cause, reason });
  }

  /** One file that cannot be read or edited is reported, and does not stop the others. */
  attempt<T>(file: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof UneditableFile) this.leave(file, 'unfit', error.message);
      else if (error instanceof RangeError) this.leave(file, 'unfit', 'is nested too deeply');
      else if (errnoOf(error) || error instanceof GuardError) {
        this.leave(file, 'unfit', `cannot be read (${messageOf(error)})`);
      } else throw error;
      return undefined;
    }
  }

  /** Edits a person's file through any link to it. It is made if need be, and removed if nothing of theirs is left. */
  edit(link: string, change: (text: string, emptyContainers: EmptyContainers) => string): void {
    this.attempt(link, () => {
      const file = physicalPath(link);
      // A clone can bring a link from CLAUDE.md to ~/.bashrc, where our text would run as commands.
      if (within(this.target.base, file) === undefined && path.extname(file) !== path.extname(link)) {
        throw new UneditableFile(`is a link to ${file}, which is another kind of file`);
      }
      if (this.hasUnsafeLink(link)) return;
      const bytes = this.read(file);
      const { text, encode } = openText(bytes ?? Buffer.alloc(0));
      const name = nameIn(this.target, file);
      const emptyContainers = { ...this.receipt.found[name] };
      const edited = change(text, emptyContainers);
      if (edited === text) return;
      if ((bytes && text === '') || Object.keys(emptyContainers).length > 0)
        this.rememberEmpty(name, emptyContainers);
      this.write(file, edited === '' && !(name in this.receipt.found) ? undefined : encode(edited));
    });
  }

  editJson(link: string, change: (settings: Settings) => void): void {
    this.edit(link, (text, emptyContainers) => editSettings(text, emptyContainers, change));
  }

  /** Whether the path to `file` has a link that must not be followed, which is then reported. */
  private hasUnsafeLink(file: string): boolean {
    const { scope, base } = this.target;
    const link = linkOnWayTo(file) ?? (scope === 'project' ? committedLinkOut(base, file) : undefined);
    if (link) this.leave(link, 'unfit', 'is a link that may have come with a clone, and is not followed');
    return link !== undefined;
  }

  private rememberEmptyFolder(file: string): void {
    const nearest = [...upward(path.dirname(file))].find(exists) as string;
    const isEmpty = statOf(nearest)?.isDirectory() && listFolder(nearest).length === 0;
    if (isEmpty && nearest !== this.target.base) this.rememberEmpty(nameIn(this.target, nearest), {});
  }

  private rememberEmpty(name: string, emptyContainers: EmptyContainers): void {
    // A project's receipt is committed, so it holds no path of this machine.
    if (this.target.scope === 'user' || !path.isAbsolute(name)) this.receipt.found[name] = emptyContainers;
  }
}

export function sameBytes(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}
