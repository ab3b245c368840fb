import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { within } from '../workspace/paths.js';
import { type Pass, TranscriptImporter, unknownFormatError } from './import/importer.js';
import { keepImporting } from './import/watcher.js';
import { flushSinks, type SinkReport } from './sinks/flush.js';

/** How often an idle watcher gives sinks another try, and sends them what hooks have recorded. */
const SINKS_EVERY_MS = 10_000;

export interface SyncReport {
  /** How many transcripts and databases were read. */
  files: number;
  /** How many messages were new. */
  added: number;
  conversations: { conversation: string; added: number }[];
}

export interface SyncResult extends SyncReport {
  sinks: SinkReport[];
}

export interface WatchOptions {
  signal?: AbortSignal;
  /** Called after the first pass, and after each later one that added a message. */
  onPass?: (report: SyncReport) => void;
}

/**
 * Imports what is new in `paths` or, with none, in this workspace's conversations in the usual places, then
 * flushes the sinks. A file that cannot be read throws, once the others have been read.
 */
export async function sync(guard: Guard, paths: string[] = []): Promise<SyncResult> {
  const importer = new TranscriptImporter(guard, paths);
  const pass = importer.pass();
  const sinks = await flushSinks(guard);
  return { ...reportOrThrow(guard, importer, pass, { named: paths.length > 0, mayBeEmpty: true }), sinks };
}

/** Reads old transcripts from their start. What the history already holds is not added again. */
export function importFiles(guard: Guard, paths: string[]): SyncReport {
  if (paths.length === 0) throw new GuardError('usage', 'Name a file or folder to import.');
  const importer = new TranscriptImporter(guard, paths, { afresh: true });
  return reportOrThrow(guard, importer, importer.pass(), { named: true, mayBeEmpty: false });
}

/** Follows until `signal` aborts. A failure is a warning, given once, and the file is tried again. */
export async function watch(
  guard: Guard,
  paths: string[] = [],
  { signal, onPass }: WatchOptions = {},
): Promise<void> {
  const importer = new TranscriptImporter(guard, paths);
  const warnings = new Map<string, string>();
  const warn = (message: string): void => guard.notify({ kind: 'warning', message });
  let [first, flushAgain] = [true, false];
  let flushing: Promise<unknown> | undefined;
  // A slow sink must not delay imports, so one flush at a time runs in the background.
  const flush = (): void => {
    flushAgain = flushing !== undefined;
    flushing ??= flushSinks(guard).finally(() => {
      flushing = undefined;
      if (flushAgain && !signal?.aborted) flush();
    });
  };
  const timer = guard.config.sinks.length > 0 ? setInterval(flush, SINKS_EVERY_MS) : undefined;
  try {
    await keepImporting(importer, {
      signal,
      onWarning: warn,
      onPass(pass) {
        for (const file of pass.files) warnings.delete(file);
        for (const { path, error } of pass.problems) {
          const isNamed = importer.roots.some(({ file }) => file === path);
          if (first && isNamed && error.code === 'unsupported') throw error;
          if (warnings.get(path) !== error.message) warn(problemMessage(path, error));
          warnings.set(path, error.message);
        }
        if (!first && pass.added.size === 0) return;
        first = false;
        onPass?.(reportOf(pass));
        flush();
      },
    });
  } finally {
    clearInterval(timer);
    await flushing;
  }
}

function reportOf({ files, added }: Pass): SyncReport {
  const conversations = [...added].map(([conversation, count]) => ({ conversation, added: count }));
  const total = conversations.reduce((sum, one) => sum + one.added, 0);
  return { files: new Set(files).size, added: total, conversations };
}

function problemMessage(path: string, { message }: GuardError): string {
  return message.includes(path) ? message : `${path} was not imported: ${message}`;
}

function reportOrThrow(
  guard: Guard,
  { roots }: TranscriptImporter,
  pass: Pass,
  { named, mayBeEmpty }: Record<string, boolean>,
): SyncReport {
  const problems = [...pass.problems];
  for (const { folder, file } of named ? roots : []) {
    const holds = (found: string): boolean => (file ? found === file : within(folder, found) !== undefined);
    if (pass.files.some(holds) || problems.some(({ path }) => holds(path))) continue;
    if (mayBeEmpty && !pass.skipped.some(holds)) continue;
    const fault = file ? 'is empty, cut short or not valid JSON' : 'holds no conversation in a known format';
    problems.push({ path: file ?? folder, error: unknownFormatError(file ?? folder, fault) });
  }
  // A file that the user did not name may be another project's, so an unknown format is only a warning.
  const failure = problems.find(({ error }) => named || error.code === 'io' || error.code === 'newer-format');
  for (const { path, error } of problems.filter((problem) => problem !== failure)) {
    guard.notify({ kind: 'warning', message: problemMessage(path, error) });
  }
  const report = reportOf(pass);
  if (!failure) return report;
  const { path, error } = failure;
  const rest = report.files > 0 ? [`The other files were read, and gave ${report.added} new messages.`] : [];
  throw new GuardError(error.code, problemMessage(path, error), {
    hints: [...error.hints, ...rest],
    facts: { ...error.facts, path, ...report },
    cause: error,
  });
}
