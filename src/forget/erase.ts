import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { removeHookCopies } from '../changes/commit/hooks.js';
import { forgetVersions } from '../changes/retention/forget-versions.js';
import { locateRecord } from '../changes/store/location.js';
import { readLog } from '../changes/store/log.js';
import { forgetFiles, forgetInPrompts } from '../changes/upkeep.js';
import { journalAt } from '../history/journal/files.js';
import { dropSpares, refreshSpares } from '../kept/spares.js';
import { forgetCopies } from '../kept/upkeep.js';
import { asGuardError, ignoringErrors } from '../lib/errors.js';
import { purgeRecallIndex } from '../recall/purge.js';
import { fileOf } from '../sessions/commit/intent.js';
import { type Plan, transact } from '../sessions/commit/transaction.js';
import { exists, listFolder, removeFile, syncFolder } from '../workspace/files.js';
import { assertNoSymlink } from '../workspace/own-folders.js';
import { cleanBackup } from './backups.js';
import { spansInFile, streamMatcher } from './bytes.js';
import { documentSteps, draftRemovalSteps } from './documents.js';
import { type Eraser, isJournalName } from './eraser.js';
import { isReport, type KeptFile, keptFiles } from './kept-files.js';
import { clientFilesHolding, sinksOf, trackedAmong, transcriptsOf, userFilesHolding } from './remaining.js';

/** What was forgotten or, in a dry run, would be. It never repeats the text. Paths are absolute. */
export interface ForgetReport {
  dryRun: boolean;
  messages: number;
  conversations: string[];
  /** Prompts in the change record. */
  prompts: number;
  backups: string[];
  /** Binary files and links that are taken out of a backup, each as `<backup>: <name>`. */
  removedFromBackups: string[];
  /** Summaries, the Captain's Log, metadata, event logs, reports and the guard's notes. */
  documents: string[];
  /** Paths in the checkout whose recorded versions or kept copies that held the text are deleted. */
  versions: string[];
  /** What can then no longer be undone: a change's or a kept copy's id, and the path. */
  undos: { id: string; path: string }[];
  /** What the guard cannot clean. */
  remaining: {
    /** People's own files. */
    files: string[];
    /** Sessions whose ids spell the text. */
    sessionIds: string[];
    /** The clients' own files. */
    transcripts: string[];
    /** Files whose committed versions may hold it. */
    git: string[];
    sinks: string[];
    /** Backups that could not be read, each with the cause. */
    unreadable: string[];
  };
}

/** Journals come after backups and prompts: if this is cut short, they are how a second run finds the conversation. */
export async function erase(
  guard: Guard,
  eraser: Eraser,
  ids: string[],
  dryRun: boolean,
): Promise<ForgetReport> {
  const { workspace } = guard;
  const record = locateRecord(workspace, guard.env);
  if (!dryRun) dropSpares(guard);
  if (!dryRun) removeHookCopies(record);
  const plan = (): Plan<string[]> => {
    const steps = documentSteps(workspace, eraser);
    return { result: steps.map(fileOf), steps: [...steps, ...draftRemovalSteps(workspace)] };
  };
  // Before the backups, since a commit first finishes any closeout that was cut short, and that may add one.
  const documents = dryRun ? plan().result : await transact(guard, 'forget', plan);
  const { unreadable, ...inBackups } = await eraseInBackups(guard, eraser, dryRun);
  const prompts = forgetInPrompts(record, eraser.inPrompt, dryRun);

  const { messages, conversations, others } = eraseInKeptFiles(guard, eraser, ids, dryRun);
  if (!dryRun) purgeRecallIndex(workspace);
  if (!dryRun) refreshSpares(guard, 'all');

  const { needles } = eraser;
  const holding = userFilesHolding(workspace, eraser);
  const reports = holding.filter((file) => ignoringErrors(() => isReport(file)));
  if (!dryRun) for (const file of reports) eraser.inFile(file, '')?.apply?.();
  const files = holding.filter((file) => !reports.includes(file));
  // A client's list of prompts names a conversation by the id that the client gave it.
  const clientIds = ids
    .map((id) => Buffer.from(id.slice(id.indexOf('-') + 1)))
    .filter(({ length }) => length >= 16);
  const clientFiles = dryRun ? clientFilesHolding(guard.env, [...needles, ...clientIds]) : [];
  const remaining = {
    files,
    sessionIds: eraser.sessionIds,
    transcripts: [...new Set([...transcriptsOf(workspace, conversations), ...clientFiles])],
    git: trackedAmong(workspace, [...documents, ...holding]),
    sinks: sinksOf(guard, conversations),
    unreadable,
  };
  return {
    dryRun,
    messages,
    conversations,
    prompts,
    ...inBackups,
    documents: [...documents, ...others, ...reports],
    ...eraseVersions(guard, eraser, dryRun),
    remaining,
  };
}

function eraseVersions(
  guard: Guard,
  eraser: Eraser,
  dryRun: boolean,
): Pick<ForgetReport, 'versions' | 'undos'> {
  const { needles } = eraser;
  if (needles.length === 0) return { versions: [], undos: [] };
  const record = locateRecord(guard.workspace, guard.env);
  const holdsText = (bytes: Buffer): boolean => streamMatcher(needles)(bytes).length > 0;
  const { paths, changes } = forgetVersions(record, holdsText, dryRun);
  // Only deleted files are forgotten by name. An existing one would be recorded again, so it is reported instead.
  const isDeadName = (name: string): boolean =>
    eraser.isInName(name) && !exists(path.join(record.checkout, name));
  const named = readLog(record).flatMap(({ id, files }) =>
    files.filter((file) => isDeadName(file.path)).map((file) => ({ id, path: file.path })),
  );
  const deadNames = [...new Set(named.map((file) => file.path))];
  const renamed = deadNames.length > 0 ? forgetFiles(record, deadNames, dryRun).paths : [];
  const copies = forgetCopies(
    guard,
    (_name, file) => spansInFile(file, needles).length > 0,
    dryRun,
    isDeadName,
  );
  const undos = [...changes, ...named, ...copies].flatMap(({ id, path: name }) =>
    id ? { id, path: eraser.inText(name) } : [],
  );
  return {
    versions: [
      ...new Set([...paths, ...renamed, ...copies.map((copy) => copy.path)].map(eraser.inText)),
    ].sort(),
    undos: [...new Map(undos.map((undo) => [`${undo.id} ${undo.path}`, undo])).values()],
  };
}

async function eraseInBackups(
  { workspace }: Guard,
  eraser: Eraser,
  dryRun: boolean,
): Promise<Record<'backups' | 'removedFromBackups' | 'unreadable', string[]>> {
  const [backups, removedFromBackups, unreadable]: [string[], string[], string[]] = [[], [], []];
  const scratch = path.join(workspace.backups, '.forget');
  // A run that was killed leaves its copies here, uncleaned.
  const clearScratch = (): void => fs.rmSync(assertNoSymlink(scratch), { recursive: true, force: true });
  clearScratch();
  for (const { name } of listFolder(workspace.backups)) {
    if (name.startsWith('.')) continue;
    const file = path.join(workspace.backups, name);
    if (name.endsWith('.tar') && !exists(file.replace(/tar$/, 'json')))
      unreadable.push(`${file}: it has no manifest.`);
    if (!name.endsWith('.json')) continue;
    try {
      const removed = await cleanBackup(file, eraser, scratch, dryRun);
      if (removed) backups.push(file);
      for (const entry of removed ?? []) removedFromBackups.push(`${name}: ${eraser.inText(entry)}`);
    } catch (thrown) {
      const error = asGuardError(thrown);
      if (error.code === 'io' && error.facts.errno !== 'ENOENT') throw error;
      unreadable.push(`${file}: ${error.message}`);
    } finally {
      clearScratch();
    }
  }
  return { backups, removedFromBackups, unreadable };
}

function eraseInKeptFiles(
  guard: Guard,
  eraser: Eraser,
  ids: string[],
  dryRun: boolean,
): { messages: number; conversations: string[]; others: string[] } {
  const { workspace } = guard;
  let messages = 0;
  const [conversations, others]: [Set<string>, string[]] = [new Set(), []];
  // A parent's journal is how a second run finds its subagents', so those go first. `ids` has parents first.
  const depthOf = ({ path: file, name }: KeptFile): number =>
    ids.length > 1 && isJournalName(name) ? ids.indexOf(journalAt(file)?.conversation ?? '') : 0;
  const files = keptFiles(guard).map((file) => ({ ...file, depth: depthOf(file) }));
  for (const { path: file, name } of files.sort((a, b) => b.depth - a.depth)) {
    const erasure = eraser.inFile(file, name);
    if (!erasure) continue;
    const journal = isJournalName(name) ? journalAt(file) : undefined;
    if (journal) conversations.add(journal.conversation);
    else others.push(file);
    messages += journal ? erasure.count : 0;
    if (dryRun) continue;
    // Delete a cursor instead of blanking it: it is rebuilt from the transcript, and a blanked one would no longer
    // match its queued prompts.
    const isCursor = path.dirname(file) === path.join(workspace.state, 'history', 'cursors');
    if (!erasure.remove && !isCursor) erasure.apply?.();
    else if (removeFile(file)) syncFolder(path.dirname(file));
  }
  return { messages, conversations: [...conversations], others };
}
