import { structuredPatch } from 'diff/lib/patch/create.js';
import { type Change, type FileEntry, isLink, modeOf, type Version } from './rules/change.js';
import { isBinary, type ReadVersion } from './rules/content.js';
import type { ChangeRecord } from './store/location.js';
import { BlobReader } from './store/objects.js';

/** Finding a diff is quadratic in its length. Past this the file is shown as replaced. */
const MAX_EDITS = 2000;

/** A reader that has these changes' versions at hand. */
export function versionsOf(record: ChangeRecord, changes: Change[]): ReadVersion {
  const blobs = new BlobReader(record);
  blobs.load(
    changes.flatMap(({ files }) => files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())),
  );
  return blobs.read;
}

/** What the bytes at an entry's path are to be compared with: for a renamed file, those under its old name. */
export function baseOf({ files }: Pick<Change, 'files'>, { before, from }: FileEntry): Version | undefined {
  return from === undefined ? before : files.find(({ path }) => path === from)?.before;
}

/** The hunks of a unified diff, after a line for whatever they cannot show. `clean` sees each side's whole text. */
export function diffOf(
  change: Pick<Change, 'files'>,
  file: FileEntry,
  read: ReadVersion,
  clean: (text: string) => string,
): string {
  const movedTo = !file.after && change.files.find(({ from }) => from === file.path);
  if (movedTo) return `renamed to ${movedTo.path}\n`;
  const [before, after] = [baseOf(change, file), file.after];
  const notes = file.from === undefined ? [] : [`renamed from ${file.from}`];
  if (before && after && modeOf(before) !== modeOf(after))
    notes.push(`mode ${modeOf(before).toString(8)} -> ${modeOf(after).toString(8)}`);
  else if (isLink(after ?? before ?? '')) notes.push('a link');
  const [old, fresh] = [before, after].map((version) => (version ? read(version) : Buffer.alloc(0)));
  if (!old || !fresh) notes.push('its bytes were not kept');
  else if (isBinary(old) || isBinary(fresh)) notes.push(`binary, ${old.length} -> ${fresh.length} bytes`);
  else {
    const lines = hunksOfTexts(clean(old.toString()), clean(fresh.toString()));
    if (lines.length === 0 && !old.equals(fresh)) notes.push('only text that is masked or not UTF-8 differs');
    return [...notes, ...lines, ''].join('\n');
  }
  return [...notes, ''].join('\n');
}

export function hunksOfTexts(old: string, fresh: string): string[] {
  const diff = (a: string, b: string, maxEditLength = Infinity) =>
    structuredPatch('', '', a, b, '', '', { context: 3, maxEditLength })?.hunks;
  const found = diff(old, fresh, old && fresh ? MAX_EDITS : Infinity) ?? [
    ...(diff(old, '') ?? []),
    ...(diff('', fresh) ?? []),
  ];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return found.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
}

/** A change's files, without the deletion that is the other half of a rename. */
export function withRenamesOnce({ files }: Change): FileEntry[] {
  if (files.length === 1) return files;
  const sources = new Set(files.map(({ from }) => from));
  return files.filter(({ path, after }) => after || !sources.has(path));
}
