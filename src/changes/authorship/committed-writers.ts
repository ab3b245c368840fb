// The writers of committed lines that this checkout's own history does not explain: lines that git brought from
// a worktree, a rebase or a squash, and lines whose changes have expired.

import { headCommit } from '../capture/git-position.js';
import { askAbout } from '../capture/project.js';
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

/** `texts` are the file's lines on disk. A line gets no writer unless it is committed and its writer is certain. */
export function committedWriters(record: ChangeRecord, path: string, texts: string[]): (Match | undefined)[] {
  const [head, prefix] = [headCommit(record), record.repository?.prefix ?? ''];
  if (!head || !blobsAt(record, [`${head}:${prefix}${path}`])[0]) return [];
  const lines = gitBlame(record, head, path);
  const recorded = checkStore(record) === undefined ? [] : recordedWriters(record, head, path, lines);
  const named = trailerWriters(
    record,
    lines.filter((_, index) => !recorded[index]),
  );
  return matchLines(
    lines.map(({ text }) => readable(text)),
    texts,
  ).map((index) => recorded[index] ?? named.get(lines[index]?.commit));
}

/** By commit, the one agent that its `Agent:` trailers name. Such a writer has no change, so its id is empty. */
function trailerWriters(record: ChangeRecord, lines: CommittedLine[]): Map<string | undefined, Match> {
  const times = new Map(lines.map(({ commit, committedAt }) => [commit, committedAt]));
  if (times.size === 0) return new Map();
  const format = ['--no-show-signature', '-z', '--format=%H%n%(trailers:key=Agent,valueonly,unfold)'];
  const listed = projectGit(record, ['log', '--no-walk', '--stdin', ...format], {
    input: `${[...times.keys()].join('\n')}\n`,
  });
  return new Map(
    listed
      .toString()
      .split('\0')
      .flatMap((entry) => {
        const [commit = '', agent, ...others] = entry.trim().split('\n');
        const at = new Date(times.get(commit) ?? 0).toJSON();
        return agent && others.length === 0
          ? [[commit, { writer: { id: '', at, certainty: 'named', agent } }]]
          : [];
      }),
  );
}

function recordedWriters(
  record: ChangeRecord,
  head: string,
  path: string,
  lines: (CommittedLine & { source: string })[],
): (Match | undefined)[] {
  const prefix = record.repository?.prefix ?? '';
  const sources = [...new Set(lines.map(({ source }) => source))];
  const blobs = blobsAt(record, sources);
  const blobAt = new Map(sources.map((source, index) => [source, blobs[index]]));
  const names = [...new Set([path, ...namesIn(lines, prefix)])];
  const archived = names.flatMap((name) => archivedVersions(record, name));
  const versions = [...archived, ...versionsInLog(record, names, new Set(blobs))];
  if (versions.length === 0) return [];
  const stored = new Set([
    ...archived.map(({ blob }) => blob),
    ...blobsAt(
      record,
      versions.map(({ blob }) => blob),
    ),
  ]);

  // Latest first, each commit followed by the blobs that it replaced and left.
  const format = ['--raw', '--root', '--no-abbrev', '--no-show-signature', '--format=%H', '--topo-order'];
  const history = projectGit(record, ['log', ...format, head, '--', ...names])
    .toString()
    .split(/\s+/);
  const oldestPlace = new Map(history.map((word, index) => [word, index]));
  return matchWriters(
    lines.map((line) => ({ ...line, blob: blobAt.get(line.source) })),
    versions,
    {
      wasStored: (blob) => stored.has(blob),
      // The commit's own entry is six words long: two modes, two blobs, a status and the path.
      wasEarlier: (blob, commit) => (oldestPlace.get(blob) ?? 0) > (oldestPlace.get(commit) ?? 0) + 6,
    },
  );
}

function blobsAt(record: ChangeRecord, sources: string[]): (string | undefined)[] {
  const answers = askAbout(record, '--batch-check', sources).toString().split('\n');
  return sources.map((_, index) => /^(\w+) blob \d+$/.exec(answers[index] ?? '')?.[1]);
}

/** `source` is `<commit>:<path in that commit>`. Texts are in Latin-1, as the line engine has them. */
function gitBlame(record: ChangeRecord, head: string, path: string): (CommittedLine & { source: string })[] {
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
    source: `${commit}:${unquoted(name)}`,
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

/** From every checkout, the versions that were committed or may have been: those that git then replaced, and the last. */
function versionsInLog(record: ChangeRecord, names: string[], committed: Set<unknown>): AuthoredVersion[] {
  const changes = readChanges(record, { holding: names.map(needleFor) });
  const runs: Step[][] = [];
  for (const worktree of new Set(changes.map((change) => change.worktree))) {
    const own = changes.filter((change) => change.worktree === worktree);
    const files = fileHistories(
      own,
      () => undefined,
      (name) => names.includes(name),
    );
    for (const { steps } of files) {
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
  const [head, prefix] = [headCommit(record), record.repository?.prefix ?? ''];
  if (!head || !blobsAt(record, [`${head}:${prefix}${path}`])[0]) return [];
  const names = namesIn(gitBlame(record, head, path), prefix);
  return names.filter((name) => archivedVersions(record, name).length > 0);
}

function namesIn(lines: { source: string }[], prefix: string): string[] {
  return [...new Set(lines.map(({ source }) => source.slice(source.indexOf(':') + 1 + prefix.length)))];
}
