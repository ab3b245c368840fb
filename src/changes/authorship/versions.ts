// Who wrote which lines of one version of a file, in a form that holds none of the text and outlives the log.
import { quickHash } from '../../workspace/paths.js';
import { blobOf, type Change } from '../rules/change.js';
import { contentOf, isPlaceholderLine, type ReadVersion } from '../rules/content.js';
import type { FileState, Step } from '../rules/file-history.js';
import { LineHistory } from '../rules/line-history.js';
import type { ChangeRecord } from '../store/location.js';
import { BlobReader } from '../store/objects.js';

/** The archive never expires, so a version with more written lines than this is kept without their fingerprints. */
const MAX_PRINTS = 50_000;

/** What is remembered of a change. */
export type Writer = Pick<Change, 'id' | 'at' | 'certainty' | 'agent' | 'prompt'>;

/** Consecutive lines that one change wrote. */
export interface Block {
  writer: Writer;
  /** The number of the first line, from 1. */
  line: number;
  /** The fingerprints of the line before the block, of its own lines, and of the line after it. */
  prints: string[];
  /** How many lines it has, if `prints` is empty. It is then found only in a commit of that very version. */
  count?: number;
}

export interface AuthoredVersion {
  path: string;
  blob: string;
  blocks: Block[];
}

/** A hash of each line that ignores formatting, with sentinels for the start and the end of the file. */
export function fingerprints(lines: string[]): string[] {
  const printOf = (text: string): string =>
    quickHash(text.replace(/^\xef\xbb\xbf|[ \t\r;,]/g, '').replace(/['`]/g, '"')).slice(-7);
  return ['^', ...lines.map(printOf), '$'];
}

/** For each run of steps, the last version that it wrote, with the lines that it wrote. Runs with none are left out. */
export function authoredVersions(record: ChangeRecord, runs: Step[][]): AuthoredVersion[] {
  const versions = runs
    .flat()
    .flatMap(({ before, after }) => [before.version ?? [], after.version ?? []].flat());
  const read = new BlobReader(record).inTurn(versions);
  return runs.flatMap((run) => authoredVersion(run, read) ?? []);
}

function authoredVersion(given: Step[], read: ReadVersion): AuthoredVersion | undefined {
  const end = given.findLastIndex(({ change, after }) => change && !change.byGit && after.version);
  const steps = given.slice(0, end + 1);
  const now = steps.at(-1)?.after;
  if (!now?.version) return undefined;
  const textsOf = ({ version }: FileState): string[] => contentOf(version, read).lines;
  const { lines } = LineHistory.from(steps[0]?.before ?? now, textsOf, steps);
  if (lines.some(({ text }) => isPlaceholderLine(text))) return undefined;

  const isHuge = lines.filter(({ origin }) => origin.writer).length > MAX_PRINTS;
  const prints = isHuge ? [] : fingerprints(lines.map(({ text }) => text));
  const blocks: Block[] = [];
  for (let start = 0, next = 1; start < lines.length; start = next++) {
    const change = lines[start]?.origin.writer;
    while (next < lines.length && lines[next]?.origin.writer === change) next++;
    if (!change) continue;
    const { id, at, certainty, agent, prompt } = change;
    const writer = { id, at, certainty, agent, prompt };
    blocks.push({
      writer,
      line: start + 1,
      prints: prints.slice(start, next + 2),
      count: isHuge ? next - start : undefined,
    });
  }
  return blocks.length > 0 ? { path: now.path, blob: blobOf(now.version), blocks } : undefined;
}
