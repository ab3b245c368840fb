import { BOUNDS } from './bounds.js';
import { hasWildcard, matcher, unescapePattern } from './pattern.js';
import type { Shell } from './shell.js';

/** The paths that a pattern matches, spelled as the shell would hand them on. */
export function expandGlob(pattern: string, shell: Shell): string[] {
  const segments = pattern.split('/');
  let found = [''];
  for (const [index, segment] of segments.entries()) {
    const last = index === segments.length - 1;
    const next: string[] = [];
    for (const prefix of found) {
      if (next.length >= BOUNDS.walk) break;
      if (segment === '**' && shell.options.has('globstar')) next.push(...descend(prefix, last, shell));
      else
        next.push(...namesMatching(segment, prefix, shell).map((name) => prefix + name + (last ? '' : '/')));
    }
    found = next;
  }
  if (hasWildcard(segments.at(-1) ?? '')) return found;
  return found.filter((match) => {
    const kind = shell.kindOf(match);
    return match.endsWith('/') ? kind === 'directory' : kind;
  });
}

function namesMatching(segment: string, prefix: string, shell: Shell): string[] {
  if (!hasWildcard(segment)) return [unescapePattern(segment)];
  if (!shell.disk.mayWalk) return [];
  const matches = matcher(segment);
  const hiddenToo = segment.startsWith('.') || shell.options.has('dotglob');
  return shell.disk
    .list(shell.resolve(prefix))
    .filter((name) => (hiddenToo || !name.startsWith('.')) && matches(name))
    .slice(0, BOUNDS.walk);
}

function descend(prefix: string, filesToo: boolean, shell: Shell): string[] {
  const found: string[] = [];
  shell.disk.walk(shell.resolve(prefix), BOUNDS.walk, ({ relative, kind }) => {
    if (/(^|\/)\./.test(relative) && !shell.options.has('dotglob')) return 'prune';
    if (filesToo) found.push(prefix + relative);
    else if (kind === 'directory') found.push(relative ? `${prefix}${relative}/` : prefix);
    return undefined;
  });
  return found;
}
