// The writers of committed lines that this checkout's own history does not explain: lines that git brought from
// a worktree, a rebase or a squash, and lines whose changes have expired.

import { groupBy } from '../../lib/lists.js';
import { headCommit } from '../capture/git-position.js';
import { blobIdsOf, objectName } from '../capture/project.js';
import { readChanges } from '../histories.js';
import { blobOf } from '../rules/change.js';
import { readable } from '../rules/content.js';
import { fileHistories, type Step } from '../rules/file-history.js';
import { matchLines } from '../rules/line-diff.js';
import { projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { needleFor } from '../store/log.js';
import { checkStore } from '../store/setup.js';
import { archivedVersions } from './archive.js';
import { type CommittedLine, type Match, matchWriters } from './match.js';
import { type AuthoredVersion, authoredVersions } from './versions.js';

interface BlamedLine extends CommittedLine {
  /** The file's path in the line's commit. */
  name: string;
}

/** `texts` are the file's lines on disk. A line gets no writer unless it is committed and its writer is certain. */
export function committedWriters(record: ChangeRecord, path: string, texts: string[]): (Match | undefined)[] {
  const head = headCommit(record);
  const lines = gitBlame(record, head, path);
  if (!head || lines.length === 0) return [];
  const recorded = checkStore(record) === undefined ? [] : recordedWriters(record, head, path, lines);
  const unexplained = lines.filter((_, index) => !recorded[index]);
  const named = trailerWriters(record, unexplained);
  const committed = lines.map(({ text }) => readable(text));
  return matchLines(committed, texts).map((index) => recorded[index] ?? named.get(lines[index]?.commit));
}

/**
 * For each commit whose `Agent:` trailers name exactly one agent, that agent. No change is recorded for such a writer,
 * so its change id is empty.
 */
function trailerWriters(record: ChangeRecord, lines: CommittedLine[]): Map<string | undefined, Match> {
  const times = new Map(lines.map(({ commit, committedAt }) => [commit, committedAt]));
  if (times.size === 0) return new Map();
  const format = ['--no-show-signature', '-z', '--format=%H%n%(trailers:key=Agent,valueonly,unfold)'];
  const input = `${[...times.keys()].join('\n')}\n`;
  const listed = projectGit(record, ['log', '--no-walk', '--stdin', ...format], { input }).toString();
  const writers = new Map<string | undefined, Match>();
  for (const entry of listed.split('\0')) {
    const [commit = '', agent, ...others] = entry.trim().split('\n');
    const at = new Date(times.get(commit) ?? 0).toJSON();
    if (agent && others.length === 0)
      writers.set(commit, { writer: { id: '', at, certainty: 'named', agent } });
  }
  return writers;
}

function recordedWriters(
  record: ChangeRecord,
  head: string,
  path: string,
  lines: BlamedLine[],
): (Match | undefined)[] {
  const sourceOf = ({ commit, name }: BlamedLine): string => objectName(record, commit, name);
  const sources = [...new Set(lines.map(sourceOf))];
  const blobs = blobIdsOf(record, sources);
  const blobAt = new Map(sources.map((source, index) => [source, blobs[index]]));
  const names = [...new Set([path, ...lines.map(({ name }) => name)])];
  const archived = names.flatMap((name) => archivedVersions(record, name));
  const versions = [...archived, ...versionsInLog(record, names, new Set(blobs))];
  if (versions.length === 0) return [];
  const recorded = versions.map(({ blob }) => blob);
  const stored = new Set([...archived.map(({ blob }) => blob), ...blobIdsOf(record, recorded)]);

  // Latest first, each commit followed by the blobs that it replaced and left.
  const format = ['--raw', '--root', '--no-abbrev', '--no-show-signature', '--format=%H', '--topo-order'];
  const history = projectGit(record, ['log', ...format, head, '--', ...names]).toString();
  const oldestPlace = new Map(history.split(/\s+/).map((word, index) => [word, index]));
  const withBlobs = lines.map((line) => ({ ...line, blob: blobAt.get(sourceOf(line)) }));
  return matchWriters(withBlobs, versions, {
    wasStored: (blob) => stored.has(blob),
    // The commit's own entry is six words long: two modes, two blobs, a status and the path.
    wasEarlier: (blob, commit) => (oldestPlace.get(blob) ?? 0) > (oldestPlace.get(commit) ?? 0) + 6,
  });
}

/** Empty if the commit lacks the file. Texts are in Latin-1, as the line engine has them. */
function gitBlame(record: ChangeRecord, head: string | undefined, path: string): BlamedLine[] {
  if (!head || !blobIdsOf(record, [objectName(record, head, path)])[0]) return [];
  const options = ['--line-porcelain', '-w', '--no-textconv', '--no-ignore-revs-file'];
  const output = projectGit(record, ['blame', ...options, head, '--', path]).toString('latin1');
  const entries = output.matchAll(
    /(\w+) (\d+) [^\n]*\n.*?\ncommitter-time (\d+)\n.*?\nfilename ([^\n]*)\n\t([^\n]*)\n/gsy,
  );
  return [...entries].map(([, commit = '', line, time, name = '', text = '']) => ({
    text,
    commit,
    committedAt: Number(time) * 1000,
    line: Number(line),
    name: unquoted(name).slice(record.repository?.prefix.length),
  }));
}

/** Git writes an unusual name in C's quoting, with bytes in octal. */
function unquoted(name: string): string {
  const inner = name.startsWith('"') ? name.slice(1, -1) : name;
  const bytes = inner.replace(/\\(\d{3}|["\\])/g, (_, code: string) =>
    code.length === 1 ? code : String.fromCharCode(Number.parseInt(code, 8)),
  );
  return Buffer.from(bytes, 'latin1').toString();
}

/**
 * The logged versions, from every checkout, that were or may have been committed: each version that git went on to
 * replace, and the latest one.
 */
function versionsInLog(record: ChangeRecord, names: string[], committed: Set<unknown>): AuthoredVersion[] {
  const changes = readChanges(record, { holding: names.map(needleFor) });
  const runs: Step[][] = [];
  const isWanted = (name: string): boolean => names.includes(name);
  for (const own of groupBy(changes, ({ worktree }) => worktree).values()) {
    for (const { steps } of fileHistories(own, () => undefined, isWanted)) {
      runs.push([]);
      for (const step of steps) {
        const { change, before } = step;
        if (!change || change.byGit || committed.has(blobOf(before.version ?? ''))) runs.push([]);
        runs.at(-1)?.push(step);
      }
    }
  }
  const endOf = (run: Step[]): string => run.at(-1)?.change?.at ?? '';
  runs.sort((a, b) => endOf(a).localeCompare(endOf(b)));
  return authoredVersions(record, runs);
}

/** The names under which blame would look for a file's archived authors, after renames that have left the log. */
export function formerNames(record: ChangeRecord, path: string): string[] {
  const names = new Set(gitBlame(record, headCommit(record), path).map(({ name }) => name));
  return [...names].filter((name) => archivedVersions(record, name).length > 0);
}
