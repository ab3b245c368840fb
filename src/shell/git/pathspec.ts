import path from 'node:path';
import { isUnder } from '../../lib/relative-paths.js';
import { hasWildcard, matcher } from '../pattern.js';
import { nativePath } from '../shell.js';
import { isKnown } from '../unknown.js';

/** Where pathspecs are read from. */
export interface PathspecBase {
  top: string;
  prefix: string;
  magic: string[];
}

/** The files that some pathspecs choose. Paths are relative to the top of the checkout. */
export interface Selection {
  has(file: string): boolean;
  /** Whether a pathspec spells out this very file. */
  names(file: string): boolean;
  /** Most commands do nothing at all unless each pathspec matches one of the files that they know. */
  allMatch(files: () => string[]): boolean;
}

interface Pathspec {
  pattern: string;
  excludes: boolean;
  matches(file: string): boolean;
}

/**
 * An unknown pathspec selects nothing. With no pathspecs, or only exclusions, everything under `fallback` is selected.
 */
export function select(words: string[], base: PathspecBase, fallback = ''): Selection {
  const parsed = words.map((word) => parse(word, base));
  const known = parsed.filter((spec) => spec !== undefined);
  const included = known.filter(({ excludes }) => !excludes);
  const excluded = known.filter(({ excludes }) => excludes);
  const choosesAll = excluded.length === words.length;
  return {
    has: (file) =>
      (choosesAll ? file.startsWith(fallback) : included.some(({ matches }) => matches(file))) &&
      !excluded.some(({ matches }) => matches(file)),
    names: (file) => included.some(({ pattern }) => pattern === file),
    allMatch(files) {
      const all = included.length > 0 ? files() : [];
      return included.every(({ matches }) => all.some(matches));
    },
  };
}

function parse(word: string, base: PathspecBase): Pathspec | undefined {
  if (word === '' || !isKnown(word)) return undefined;
  const { magic, rest } = base.magic.includes('literal') ? { magic: [], rest: word } : splitMagic(word);
  if (magic.some((name) => name.startsWith('attr:'))) return undefined;
  const has = (name: string): boolean => magic.includes(name) || base.magic.includes(name);
  const whole = path.resolve(base.top, has('top') ? '' : base.prefix, nativePath(rest));
  const pattern = path.relative(base.top, whole).replaceAll(path.sep, '/');
  if (pattern === '..' || pattern.startsWith('../')) return undefined;

  const fold = (text: string): string => (has('icase') ? text.toLowerCase() : text);
  const wanted = fold(pattern);
  const isLiteral = has('literal') || (has('noglob') && !has('glob')) || !hasWildcard(rest);
  const fits = has('glob') ? segmentMatcher(wanted) : matcher(rest.endsWith('/') ? `${wanted}/` : wanted);
  return {
    pattern,
    excludes: has('exclude'),
    matches(file) {
      const name = fold(file);
      return isUnder(name, wanted) || (!isLiteral && fits(name));
    },
  };
}

function splitMagic(word: string): { magic: string[]; rest: string } {
  const [, long, short = '', rest = word] = /^:(?:\(([^)]*)\)|([/!^]*):?)(.*)$/s.exec(word) ?? [];
  return { magic: long?.split(',') ?? [...short].map((mark) => (mark === '/' ? 'top' : 'exclude')), rest };
}

/** A glob in which `*` stops at a slash and `**` spans folders. */
function segmentMatcher(pattern: string): (file: string) => boolean {
  const segments = pattern.split('/').map((segment) => (segment === '**' ? undefined : matcher(segment)));
  return (file) => {
    const names = file.split('/');
    // How many names the segments so far can have used up.
    let used = [0];
    for (const matches of segments) {
      const [least] = used;
      if (least === undefined) return false;
      used = matches
        ? used
            .filter((count) => count < names.length && matches(names[count] ?? ''))
            .map((count) => count + 1)
        : Array.from({ length: names.length - least + 1 }, (_, more) => least + more);
    }
    return used.includes(names.length);
  };
}

/** Whether patterns in the form of `.gitignore` cover a file, by itself or through a folder above it. */
export function isIgnoredBy(patterns: string[], file: string): boolean {
  const names = file.split('/');
  return names.some((name, index) => {
    const last = patterns.findLast((pattern) => {
      if (pattern.endsWith('/') && index === names.length - 1) return false;
      const bare = pattern.replace(/^!|\/$/g, '');
      if (!bare.includes('/')) return matcher(bare)(name);
      return segmentMatcher(bare.replace(/^\//, ''))(names.slice(0, index + 1).join('/'));
    });
    return last !== undefined && !last.startsWith('!');
  });
}
