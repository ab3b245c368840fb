import picomatch from 'picomatch';
import { expandBraces } from './braces.js';

const matchers = new Map<string, (relative: string) => boolean>();
const MAX_MATCHERS = 1000;

/** A glob also covers all that is under a folder it matches, so `src/auth` works like `src/auth/**`. */
export function matchesGlob(glob: string, relative: string): boolean {
  const pattern = glob.replace(/^\.?\//, '').replace(/\/+$/, '');
  // Real paths hold glob characters too, as in `app/[id]/page.tsx`.
  if (relative === pattern || relative.startsWith(`${pattern}/`)) return true;
  if (pattern === '' || !isGlob(pattern)) return pattern === '';
  if (!matchers.has(pattern)) {
    if (matchers.size >= MAX_MATCHERS) matchers.clear();
    const sources = interpretationsOf(pattern).flatMap((form) => [form, `${form}/**`]);
    matchers.set(pattern, picomatch(sources, { dot: true, nonegate: true }));
  }
  return matchers.get(pattern)?.(hidePunctuation(relative)) ?? false;
}

/**
 * Brackets may be a class of characters or part of a name, as in `app/[...slug]/**`, so both are tried,
 * and so is the mix in `app/[id]/*.[jt]s`, where only a whole folder's name is literal.
 * Parentheses are always part of a name, as in `app/(auth)/**`.
 */
function interpretationsOf(glob: string): string[] {
  const asClasses = hidePunctuation(glob, /[()|]/g);
  const mixed = asClasses.replace(/(?<=^|\/)\[[^/]*\](?=\/)/g, (folder) => hidePunctuation(folder));
  return [...new Set([asClasses, mixed, hidePunctuation(glob)])];
}

/** Replaces punctuation with private-use characters, so that picomatch matches it literally. */
function hidePunctuation(text: string, punctuation = /[()|[\]]/g): string {
  return text.replace(punctuation, (mark) => String.fromCharCode(0xe000 + mark.charCodeAt(0)));
}

/** Whether `folder` is an ancestor of a path that the glob matches, so that removing it would remove that path. */
export function reachesInto(glob: string, folder: string): boolean {
  const depth = folder.split('/').length;
  return alternativesOf(glob).some((form) => {
    const names = form.split('/');
    const head = names.slice(0, depth);
    // Past a `**` any folder might hold a match, and refusing them all would stop ordinary work.
    return names.length > depth && !head.includes('**') && matchesGlob(head.join('/'), folder);
  });
}

function isGlob(text: string): boolean {
  return /[*?[{]/.test(text);
}

/** Whether some path could match both. Where that is hard to tell, as with a range of characters, it says yes. */
export function globsOverlap(first: string, second: string): boolean {
  const covers = (outer: string, inner: string): boolean =>
    inner.startsWith(`${outer}/`) || (!isGlob(inner) && matchesGlob(outer, inner));
  if (covers(first, second) || covers(second, first)) return true;
  // What ends in an extension is taken for files. Anything else may be a folder, with all that is under it.
  const segments = (glob: string): string[] => (/[^/]\.[\w*]+$/.test(glob) ? glob : `${glob}/**`).split('/');
  const forms = (glob: string): string[] => interpretationsOf(glob).flatMap(alternativesOf);
  return forms(first).some((a) =>
    forms(second).some((b) => patternsOverlap(segments(a), segments(b), '**', namesOverlap)),
  );
}

function namesOverlap(first: string, second: string): boolean {
  if (first === second) return true;
  const characters = (name: string): string[] => name.match(/\[[^\]]+\]|./gsu) ?? [];
  return patternsOverlap(characters(first), characters(second), '*', charactersOverlap);
}

/** Each is one character, `?` or a class. A class with a range or a negation is taken to hold anything. */
function charactersOverlap(first: string, second: string): boolean {
  const isOpen = (item: string): boolean => item === '?' || /^\[([!^]|.+[-:].)/.test(item);
  const choices = (item: string): string[] => [...item.replace(/^\[(.+)\]$/s, '$1')];
  return isOpen(first) || isOpen(second) || choices(first).some((choice) => choices(second).includes(choice));
}

/** Whether two patterns, in which `star` stands for any run of items, have a match in common. */
function patternsOverlap(
  a: string[],
  b: string[],
  star: string,
  itemsOverlap: (x: string, y: string) => boolean,
): boolean {
  const failed = new Set<number>();
  const from = (i: number, j: number): boolean => {
    const [x, y] = [a[i], b[j]];
    if (x === undefined && y === undefined) return true;
    if (failed.has(i * (b.length + 1) + j)) return false;
    failed.add(i * (b.length + 1) + j);
    if (x === star || y === star)
      return (x !== undefined && from(i + 1, j)) || (y !== undefined && from(i, j + 1));
    return x !== undefined && y !== undefined && itemsOverlap(x, y) && from(i + 1, j + 1);
  };
  return from(0, 0);
}

const MAX_ALTERNATIVES = 64;

/** The glob with its braces expanded. If that gives too many, one wider glob that covers them all. */
function alternativesOf(glob: string): string[] {
  const forms = expandBraces(glob, MAX_ALTERNATIVES + 1);
  const tooMany = forms.length > MAX_ALTERNATIVES || glob.split('{').length > 8;
  return tooMany ? [`${glob.slice(0, glob.indexOf('{'))}*/**`] : forms;
}
