import path from 'node:path';
import { literalPattern } from '../lib/relative-paths.js';
import { exists, readText, replaceFile, writeInPlace } from '../workspace/files.js';
import { repositoryHolding } from '../workspace/git/repository.js';
import { gitSync } from '../workspace/git.js';
import { IGNORE_FILE, sessionIgnoreText } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from './call-context.js';

/**
 * If git would have ignored a file at `from`, makes it ignore that file's place in the session, `to`, as well.
 * People rely on ignore rules to keep secrets out of commits. Call this before the file is there.
 */
export function keepIgnored(
  { guard: { workspace }, active, writableSessionDir }: CallContext,
  from: string,
  to: string,
): void {
  if (!active || !writableSessionDir) return;
  const inner = within(writableSessionDir, to) ?? within(active.path, to);
  // A worktree's copy of the session is ignored as a whole, so the rules of the session itself decide.
  const copyOf = within(writableSessionDir, from);
  const asked = copyOf === undefined ? from : path.join(active.path, copyOf);
  const checkout =
    copyOf === undefined && within(workspace.checkout, from) ? workspace.checkout : workspace.root;
  if (!inner || asked === to || !repositoryHolding(checkout)) return;
  if (gitSync(checkout, 'check-ignore', '--quiet', '--', asked) !== undefined)
    ignoreInSession(active.path, inner);
}

/** Adds one file, given by its path inside the session's folder, to that session's ignore rules. */
export function ignoreInSession(sessionPath: string, inner: string): void {
  const ignoreFile = path.join(sessionPath, IGNORE_FILE);
  const pattern = literalPattern(inner);
  if (!exists(ignoreFile)) replaceFile(ignoreFile, sessionIgnoreText('', true));
  const rules = readText(ignoreFile) ?? '';
  if (rules.split('\n').includes(pattern)) return;
  writeInPlace(ignoreFile, `${rules.endsWith('\n') ? '' : '\n'}${pattern}\n`, 'a');
}
