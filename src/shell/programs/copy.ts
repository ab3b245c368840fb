import path from 'node:path';
import { BOUNDS } from '../bounds.js';
import { isUnmatched, makeFolder, removePath, writeFile, writeInto } from '../changes.js';
import type { Entry } from '../disk.js';
import { type Options, readOptions } from '../options.js';
import { matcher } from '../pattern.js';
import type { Shell } from '../shell.js';
import { MAYBE, UNKNOWN } from '../unknown.js';
import { gnuTool, type Program, program } from './program.js';

const TARGET_OPTIONS = 't target-directory S suffix';
const RSYNC_OPTIONS =
  'e rsh f filter exclude include exclude-from include-from files-from chmod chown bwlimit timeout port ' +
  'log-file backup-dir suffix link-dest compare-dest copy-dest max-size min-size T temp-dir rsync-path';

type PathTest = (relative: string) => boolean;

export const COPIERS: Program[] = [
  program('cp', ({ args, shell }) => copy(args, shell)),
  program('mv', ({ args, shell }) => move(args, shell)),

  gnuTool('ln', TARGET_OPTIONS, ({ options, shell }) => {
    if (options.operands.length === 1 && !options.has('t', 'target-directory')) options.operands.push('.');
    for (const [, link] of pairsOf(options, shell)) {
      if (options.has('f', 'force') || !shell.kindOf(link)) writeFile(shell, link);
    }
  }),

  gnuTool('rsync', RSYNC_OPTIONS, ({ args, options, shell }) => {
    const destination = options.operands.at(-1) ?? '';
    const isRemote = (operand: string): boolean => /^[^/]*:/.test(operand);
    if (options.has('n', 'dry-run', 'list-only')) return;
    const excluded = excluder(options.values('exclude'));
    // Which files these select is not worked out, so only the folder that they go to is reported.
    const selective = options.has('f', 'filter', 'include', 'exclude-from', 'include-from', 'files-from');
    const sources = options.operands.slice(0, -1);
    for (const source of sources) {
      const isFolder = shell.kindOf(source) === 'directory' || source.endsWith('/');
      if (isFolder && !options.has('r', 'a', 'recursive', 'archive')) continue;
      const intoFolder = isFolder || sources.length > 1 || namesFolder(destination, shell);
      const target =
        intoFolder && !source.endsWith('/') ? `${destination}/${path.basename(source)}` : destination;
      const known = !isRemote(source) && !selective;
      const items = known ? itemsOf(source, shell, excluded) : [unseenItem(isFolder)];
      if (!isRemote(destination)) {
        const deletes = args.some((arg) => arg.startsWith('--del'));
        if (deletes && known && sources.length === 1) removeExtras(source, target, shell, excluded);
        place(items, target, shell, options.has('ignore-existing'));
      }
      if (known && options.has('remove-source-files')) {
        for (const { kind, relative } of items)
          if (kind === 'file') removePath(shell, under(source, relative));
      }
    }
  }),

  // macOS's copier. It merges what a folder holds into the destination, and does not copy the folder itself.
  gnuTool(
    'ditto',
    'arch bom zlibCompressionLevel keepBinariesList keepBinariesPattern',
    ({ options, shell }) => {
      const sources = options.operands.slice(0, -1).filter((source) => !isUnmatched(shell, source));
      const destination = options.operands.at(-1) ?? '';
      if (sources.length === 0 || destination === '-' || options.has('h', 'help')) return;
      if (options.has('c')) writeFile(shell, destination);
      else if (options.has('x')) writeInto(shell, destination);
      else {
        const intoFolder = sources.length > 1 || namesFolder(destination, shell);
        for (const source of sources) {
          const keepsName = intoFolder && shell.kindOf(source) !== 'directory' && !source.endsWith('/');
          const target = keepsName ? `${destination}/${path.basename(source)}` : destination;
          place(itemsOf(source, shell), target, shell);
        }
      }
    },
  ),

  gnuTool('install', `${TARGET_OPTIONS} m mode o owner g group`, ({ options, shell }) => {
    if (options.has('d', 'directory')) for (const folder of options.operands) makeFolder(shell, folder);
    else for (const [source, target] of pairsOf(options, shell)) place(itemsOf(source, shell), target, shell);
  }),
];

export function move(args: string[], shell: Shell): void {
  const options = readOptions(args, TARGET_OPTIONS);
  for (const [source, target] of pairsOf(options, shell)) {
    if (options.has('n', 'no-clobber') && shell.kindOf(target)) continue;
    if (shell.resolve(source) !== UNKNOWN && shell.resolve(source) === shell.resolve(target)) continue;
    const items = itemsOf(source, shell);
    removePath(shell, source);
    const { changes } = shell.analysis.effects;
    const placedFrom = changes.length;
    place(items, target, shell);
    for (const change of changes.slice(placedFrom)) change.movedFrom = shell.resolve(source);
  }
}

export function copy(args: string[], shell: Shell): void {
  const options = readOptions(args, TARGET_OPTIONS);
  for (const [source, target] of pairsOf(options, shell)) {
    if (shell.kindOf(source) === 'directory' && !options.has('r', 'R', 'a', 'recursive', 'archive')) continue;
    place(itemsOf(source, shell), target, shell, options.has('n', 'no-clobber'));
  }
}

/** Tests a relative path against `--exclude` patterns. One with no slash in it applies at any depth. */
export function excluder(patterns: string[]): PathTest {
  const tests = patterns.map((pattern) => {
    const bare = pattern.replace(/(\/\**)$/, '');
    const matches = matcher(bare.replace(/^\.?\//, ''));
    return (relative: string) => matches(bare.includes('/') ? relative : path.basename(relative));
  });
  return (relative) => relative !== '' && tests.some((test) => test(relative));
}

/** For `--delete`: removes what the target has and the source lacks, unless it is excluded. */
function removeExtras(source: string, target: string, shell: Shell, excluded: PathTest): void {
  if (shell.kindOf(source) !== 'directory') return;
  const isExcludedOrExtra = ({ relative }: Entry): boolean =>
    excluded(relative) || !shell.kindOf(under(source, relative));
  for (const entry of shell.disk.topmost(shell.resolve(target), isExcludedOrExtra)) {
    if (!excluded(entry.relative)) removePath(shell, entry.path);
  }
}

/** Each source with the path that it lands on. */
function pairsOf(options: Options, shell: Shell): [source: string, target: string][] {
  const folder = options.value('t', 'target-directory');
  const sources = folder === undefined ? options.operands.slice(0, -1) : options.operands;
  const destination = folder ?? options.operands.at(-1) ?? '';
  const renamesFolder = sources.length === 1 && shell.kindOf(sources[0] ?? '') === 'directory';
  const isFolder = renamesFolder
    ? shell.kindOf(destination) === 'directory'
    : namesFolder(destination, shell);
  const into =
    !options.has('T', 'no-target-directory') && (folder !== undefined || sources.length > 1 || isFolder);
  const nameOf = (source: string): string => (options.has('parents') ? source : path.basename(source));
  return sources
    .filter((source) => source !== '' && destination !== '' && !isUnmatched(shell, source))
    .map((source) => [source, into ? `${destination}/${nameOf(source).replaceAll(MAYBE, '')}` : destination]);
}

function namesFolder(operand: string, shell: Shell): boolean {
  return operand.endsWith('/') || shell.kindOf(operand) === 'directory';
}

type Item = Pick<Entry, 'relative' | 'kind'> & { content: string };

function unseenItem(isFolder: boolean): Item {
  return { relative: '', kind: isFolder ? 'directory' : 'file', content: UNKNOWN };
}

/**
 * The files under a source. A source that does not exist yet may be created before the copy runs, so one is assumed.
 */
function itemsOf(source: string, shell: Shell, skipped?: PathTest): Item[] {
  const items: Item[] = [];
  shell.disk.walk(shell.resolve(source), BOUNDS.copied, ({ relative, kind, path: file }) => {
    if (skipped?.(relative)) return 'prune';
    items.push({ relative, kind, content: shell.disk.contentOf(file) });
    return undefined;
  });
  return items.length > 0 ? items : [unseenItem(source.endsWith('/'))];
}

function place(items: Item[], target: string, shell: Shell, keepExisting = false): void {
  const { changes } = shell.analysis.effects;
  const placedFrom = changes.length;
  for (const { relative, kind, content } of items) {
    const file = under(target, relative);
    if (kind === 'directory') makeFolder(shell, file);
    else if (!(keepExisting && shell.kindOf(file))) writeFile(shell, file, content);
  }
  for (const change of changes.slice(placedFrom)) change.copied = true;
}

function under(folder: string, relative: string): string {
  return relative ? `${folder}/${relative}` : folder;
}
