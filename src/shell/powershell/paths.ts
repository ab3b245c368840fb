import path from 'node:path';
import { expandGlob } from '../glob.js';
import { hasWildcard, matcher } from '../pattern.js';
import type { Shell } from '../shell.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import type { CmdletCall, Parameters } from './cmdlet.js';
import { variable } from './values.js';

export const ON_WINDOWS = path.sep === '\\';

/** A path as a cmdlet takes it, with either slash. One on a drive such as `Env:` or `HKCU:` names no file. */
export function filePath(text: string, shell: Shell): string {
  if (/^\w{2,}:/.test(text)) return UNKNOWN;
  return text.replace(/^~(?=[\\/]|$)/, () => variable('home', shell)[0] ?? UNKNOWN).replaceAll('\\', '/');
}

/** The paths that a cmdlet is given by parameter or through the pipeline, with wildcards expanded. */
export function pathsOf({ parameters, shell, input }: CmdletCall, otherwise: string[] = []): string[] {
  const patterns = parameters.get('path') ?? (input?.areFiles ? undefined : input?.values);
  const literal = parameters.get('literalpath') ?? (patterns ? undefined : input?.values);
  if (literal) return literal.filter(Boolean).map((text) => filePath(text, shell));
  return (patterns ?? otherwise)
    .filter(Boolean)
    .flatMap((text) => expand(filePath(text, shell), shell, parameters.has('force')));
}

/** A cmdlet expands wildcards whether or not they were quoted, and in any letter case. */
function expand(pattern: string, shell: Shell, force: boolean): string[] {
  if (!hasWildcard(pattern)) return [pattern];
  if (!isKnown(shell.resolve(pattern))) return [UNKNOWN];
  const scope = shell.fork();
  if (showsDotFiles(force)) scope.options.add('dotglob');
  const segments = pattern.split('/').map((name) => (hasWildcard(name) ? inAnyCase(name) : name));
  const matches = expandGlob(segments.join('/'), scope);
  shell.budget.step(matches.length / 10);
  return matches;
}

/** Windows does not hide a file for its name. */
export function showsDotFiles(force: boolean): boolean {
  return force || ON_WINDOWS;
}

function inAnyCase(pattern: string): string {
  return pattern.replace(/\[[^\]]*\]|[a-z]/gi, (text) =>
    text.length > 1 ? text : `[${text.toLowerCase()}${text.toUpperCase()}]`,
  );
}

export function matchesAny(patterns: string[] = []): (file: string) => boolean {
  const tests = patterns.map((pattern) => matcher(pattern.toLowerCase()));
  return (file) => tests.some((test) => test(path.basename(file).toLowerCase()));
}

/** Tests a file's name against `-Filter`, `-Include` and `-Exclude`. If one of them is unknown, nothing passes. */
export function nameFilter({ get }: Parameters): (file: string) => boolean {
  if (!(get('exclude') ?? []).every(isKnown)) return () => false;
  const required = [get('filter'), get('include')].filter(Boolean).map((patterns) => matchesAny(patterns));
  const excluded = matchesAny(get('exclude'));
  return (file) => required.every((test) => test(file)) && !excluded(file);
}
