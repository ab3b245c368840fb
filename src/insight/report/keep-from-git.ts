// Keeps a private report from being committed.
import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { findGit } from '../../changes/store/git.js';
import { locateRecord } from '../../changes/store/location.js';
import { errnoOf } from '../../lib/errors.js';
import { literalPattern } from '../../lib/relative-paths.js';
import { readText } from '../../workspace/files.js';
import { gitSync } from '../../workspace/git.js';
import { physicalPath, within } from '../../workspace/paths.js';

/**
 * Makes git ignore the file, through the repository's `info/exclude`, which is never committed. Its folder must exist.
 * If `git add` would still add the file, returns the reason.
 */
export function keepFromGit(guard: Guard, file: string): string | undefined {
  const [folder, name] = [path.dirname(file), path.basename(file)];
  const { repository } = locateRecord({ root: folder, checkout: folder }, guard.env);
  const isIgnored = (): boolean => Boolean(gitSync(folder, 'check-ignore', '--', `./${name}`));
  if (!repository || isIgnored()) return undefined;
  if (gitSync(folder, 'ls-files', '--', `:(literal)${name}`)) return 'git tracks it';

  const exclude = path.join(repository.commonDir, 'info', 'exclude');
  const pattern = patternFor(guard, file, repository.prefix + name);
  try {
    const rules = readText(exclude) ?? '';
    if (!rules.split(/\r?\n/).includes(pattern)) {
      fs.mkdirSync(path.dirname(exclude), { recursive: true });
      fs.appendFileSync(exclude, `${/[^\n]$/.test(rules) ? '\n' : ''}${pattern}\n`);
      guard.notify({
        kind: 'warning',
        message: `Added ${pattern} to ${exclude}, so that git leaves it out.`,
      });
    }
  } catch (error) {
    // A sandbox keeps git's folder read-only.
    if (!errnoOf(error)) throw error;
    return `${exclude} cannot be written`;
  }
  return !findGit(guard.env) || isIgnored() ? undefined : 'a rule in a .gitignore brings it back';
}

/** A session's folder moves when it is archived, and the pattern must match there too. */
function patternFor({ workspace }: Guard, file: string, inRepository: string): string {
  const inSessions = within(physicalPath(workspace.sessions), file);
  if (!inSessions || !inRepository.endsWith(`/${inSessions}`)) return literalPattern(inRepository);
  return `${literalPattern(inRepository.slice(0, -inSessions.length))}**${literalPattern(inSessions)}`;
}
