// The record holds files as they were on disk, and a commit holds them after git has converted line endings and run
// clean filters. Lines are chosen in the committed form, because a filter may not be reversible.
import { isLink, modeOf, type Version, versionOf } from '../rules/change.js';
import { isBinary } from '../rules/content.js';
import type { FileHistory, FileState } from '../rules/file-history.js';
import { encodeName, splitNames } from '../store/names.js';
import { type BlobReader, blobId } from '../store/objects.js';
import type { ProjectGit } from './project-git.js';

type Attributes = Record<string, string | undefined>;

const FILTERS = ['filter', 'ident', 'working-tree-encoding'];

/** By a path from the top of the repository. An attribute that is not specified is undefined. */
export function attributesOf(git: ProjectGit, paths: string[]): Map<string, Attributes> {
  const all = new Map<string, Attributes>(paths.map((path) => [path, {}]));
  if (paths.length === 0) return all;
  const input = Buffer.concat(paths.map((path) => encodeName(`${path}\0`)));
  const fields = splitNames(git.run(['check-attr', '--stdin', '-z', 'text', 'eol', ...FILTERS], { input }));
  for (let at = 0; at < fields.length; at += 3) {
    const [path = '', name = '', value] = fields.slice(at, at + 3);
    if (value !== 'unspecified') Object.assign(all.get(path) ?? {}, { [name]: value });
  }
  return all;
}

/** The same history with each version as git would store it. `blobs` can then read those versions too. */
export function asStored(
  git: ProjectGit,
  { steps, now }: FileHistory,
  blobs: BlobReader,
  attributes: Attributes = {},
  committed?: Buffer,
): FileHistory {
  const isFiltered = FILTERS.some((name) => (attributes[name] ?? 'unset') !== 'unset');
  const clean = (bytes: Buffer): Buffer => {
    if (isFiltered) {
      const path = `--path=${git.repository.prefix}${now.path}`;
      const id = git.text(['hash-object', '-w', '--stdin', path], { input: bytes });
      return git.run(['cat-file', 'blob', id]);
    }
    const converts = bytes.includes('\r\n') && convertsLineEnds(git, attributes, bytes, committed);
    return converts ? Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : bytes;
  };
  const known = new Map<Version, Version>();
  const convert = (state: FileState): FileState => {
    const { path, version } = state;
    const bytes = version && !isLink(version) && !known.has(version) ? blobs.read(version) : undefined;
    if (version && bytes) {
      const cleaned = clean(bytes);
      const stored = cleaned === bytes ? version : versionOf(modeOf(version), blobId(cleaned));
      blobs.remember(stored, cleaned);
      known.set(version, stored);
    }
    return { path, version: version && (known.get(version) ?? version) };
  };
  return {
    steps: steps.map((step) => ({ ...step, before: convert(step.before), after: convert(step.after) })),
    now: convert(now),
  };
}

/** Git's own rule. In `auto` mode it does not convert a file that is binary, has a lone CR, or is committed with CRLF. */
function convertsLineEnds(
  git: ProjectGit,
  { text, eol }: Attributes,
  bytes: Buffer,
  committed?: Buffer,
): boolean {
  if (text === 'unset') return false;
  if (text !== 'auto' && (text || eol)) return true;
  if (text !== 'auto' && !git.isOn('core.autocrlf')) return false;
  return !isBinary(bytes) && !/\r(?!\n)/.test(bytes.toString('latin1')) && !committed?.includes('\r\n');
}
