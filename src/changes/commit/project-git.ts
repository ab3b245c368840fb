// Runs git on the project's repository for `diff` and `commit`. Unlike the recorder, these two act as the user's own
// git would: with the user's identity, filters and signing.
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../lib/environment.js';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { versionOf } from '../../workspace/git/status.js';
import { type GitCall, runGit } from '../../workspace/git.js';
import { parseBatch } from '../store/git.js';
import type { ChangeRecord, Repository } from '../store/location.js';
import { encodeName, splitNames } from '../store/names.js';
import type { Blob } from './rules/pick-file.js';

/** `<mode>:<object id>` by a path from the top of the repository. Undefined for no file. */
export type Entries = Map<string, string | undefined>;

/** A hook may run the project's tests, and signing may wait for a passphrase. */
const TIMEOUT_MS = 60 * 60_000;
const USERS_VARIABLE = /^GIT_(?:AUTHOR_|COMMITTER_|CONFIG_|SSH|EXEC_PATH$|ALLOW_PROTOCOL$)/;

export type Differences = Map<string, { before?: string; after?: string }>;

/** `index` is the index file to use in place of the project's. */
type Call = Partial<GitCall> & { index?: string };

export function idOf(entry: string): string {
  return entry.slice(entry.indexOf(':') + 1);
}

export class ProjectGit {
  readonly repository: Repository;
  private listedSettings?: [string, string][];

  /** `scratch` is a folder for temporary files. */
  constructor(
    readonly record: ChangeRecord,
    readonly scratch: string,
    private readonly variables: Environment = {},
  ) {
    if (!record.repository)
      throw new GuardError('unsupported', 'This needs a git repository, and the workspace is in none.');
    this.repository = record.repository;
  }

  run(args: string[], { index, ...call }: Call = {}): Buffer {
    const { env } = this.record;
    const users = Object.entries(env).filter(([name]) => USERS_VARIABLE.test(name));
    const online = { GIT_ALLOW_PROTOCOL: undefined, GIT_NO_LAZY_FETCH: undefined };
    const variables = {
      ...online,
      ...Object.fromEntries(users),
      ...this.variables,
      GIT_INDEX_FILE: index,
      ...call.variables,
    };
    return runGit(args, { cwd: this.repository.top, env, timeout: TIMEOUT_MS, ...call, variables });
  }

  text(args: string[], call?: Call): string {
    return this.run(args, call).toString().replace(/\n$/, '');
  }

  /** Undefined on an unborn branch. */
  head(): string | undefined {
    return /^[\da-f]{40,64}/.exec(this.text(['cat-file', '--batch-check'], { input: 'HEAD\n' }))?.[0];
  }

  /** Git's settings in order, with names in lower case but for a subsection. */
  get settings(): [name: string, value: string][] {
    this.listedSettings ??= splitNames(this.run(['config', '--list', '-z'])).map((item) => {
      const [name = '', value = 'true'] = item.split('\n');
      return [name, value];
    });
    return this.listedSettings;
  }

  /** Whether a setting is on. Any word that git does not take for false counts, such as `input`. */
  isOn(key: string, byDefault = false): boolean {
    const value = this.settings.findLast(([name]) => name === key.toLowerCase())?.[1];
    return value === undefined ? byDefault : !/^(?:false|no|off|0|)$/i.test(value);
  }

  /** The files among these entries, by path. One that `isWanted` passes over has no bytes. */
  readBlobs(
    entries: Iterable<[string, string | undefined]>,
    isWanted = (_name: string) => true,
  ): Map<string, Blob> {
    const files = [...entries].flatMap(([name, entry]) => (entry ? { name, entry } : []));
    const wanted = files.filter(({ name }) => isWanted(name));
    const input = wanted.map(({ entry }) => `${idOf(entry)}\n`).join('');
    const contents = input ? parseBatch(this.run(['cat-file', '--batch'], { input })) : [];
    const bytes = new Map(wanted.map(({ name }, at) => [name, contents[at]]));
    return new Map(
      files.map(({ name, entry }) => [name, { path: name, mode: entry.slice(0, 6), bytes: bytes.get(name) }]),
    );
  }

  /** Stores files whose bytes are already as git keeps them. Their paths are from the top of the repository. */
  writeBlobs(blobs: Blob[]): Entries {
    const files = blobs.flatMap(({ bytes }, index) => {
      const file = path.join(this.scratch, `blob-${index}`);
      if (bytes) fs.writeFileSync(file, bytes);
      return bytes ? file : [];
    });
    const input = files.map((file) => `${JSON.stringify(file)}\n`).join('');
    const ids = input
      ? this.text(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input }).split('\n')
      : [];
    for (const file of files) ignoringErrors(() => fs.unlinkSync(file));
    const stored = ({ path: name, bytes }: Blob) =>
      bytes ? ids.shift() : this.text(['hash-object', '-w', '--', name]);
    return new Map(blobs.map((blob) => [blob.path, `${blob.mode}:${stored(blob)}`]));
  }

  /** `idLength` is that of this repository's object ids, which git wants even for a removal. */
  updateIndex(index: string, entries: Entries, idLength: number): void {
    const lines = [...entries]
      .sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))
      .map(([name, entry = `0:${'0'.repeat(idLength)}`]) =>
        encodeName(`${entry.replace(':', ' ')}\t${name}\0`),
      );
    this.run(['update-index', '-z', '--index-info'], { input: Buffer.concat(lines), index });
  }

  /** The files in which an index differs from a tree or a commit. */
  differences(index: string, tree: string): Differences {
    const fields = splitNames(
      this.run(['diff-index', '--cached', '--no-renames', '-z', tree, '--'], { index }),
    );
    const found: Differences = new Map();
    for (let at = 0; at < fields.length; at += 2) {
      const [header = '', name = ''] = fields.slice(at, at + 2);
      const [oldMode, newMode, oldId, newId] = header.slice(1).split(' ');
      found.set(name, { before: versionOf(oldMode, oldId), after: versionOf(newMode, newId) });
    }
    return found;
  }
}
