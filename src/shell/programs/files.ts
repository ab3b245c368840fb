import { isUnmatched, makeFolder, openFile, removePath, writeFile } from '../changes.js';
import { exactText, printed, type Result } from '../result.js';
import type { Shell } from '../shell.js';
import { MAYBE, UNKNOWN } from '../unknown.js';
import { readOptions } from './options.js';
import type { Call, Program } from './program.js';

export const FILE_TOOLS: Program[] = [
  { names: ['mkdir'], run: mkdir },
  { names: ['touch'], run: touch },
  { names: ['tee', 'sponge'], run: tee },
  { names: ['rm', 'unlink', 'rimraf', 'trash'], run: remove },
  { names: ['rmdir'], run: rmdir },
  { names: ['shred'], run: shred },
  { names: ['truncate'], run: truncate },
  { names: ['dd'], run: dd },
];

/** Removes a file, or a folder with nothing in it. */
export function removeIfEmpty(shell: Shell, operand: string): void {
  const file = shell.resolve(operand.replaceAll(MAYBE, ''));
  if (shell.disk.kindOf(file) !== 'directory' || shell.disk.list(file).length === 0)
    removePath(shell, operand);
}

function mkdir({ args, shell }: Call): void {
  for (const folder of readOptions(args, 'm mode').operands) makeFolder(shell, folder);
}

function touch({ args, shell }: Call): void {
  const options = readOptions(args, 'd date r reference t');
  for (const file of options.operands) {
    const absent = options.has('c', 'no-create') ? !shell.kindOf(file) : isUnmatched(shell, file);
    if (!absent) openFile(shell, file, true)('');
  }
}

function tee({ name, args, shell }: Call): Result {
  const options = readOptions(args);
  const { stream } = shell.stdin;
  for (const file of options.operands) openFile(shell, file, options.has('a', 'append'))(exactText(stream));
  return { ...printed(name === 'tee' ? stream : UNKNOWN), ok: undefined };
}

function remove({ name, args, shell }: Call): void {
  const options = readOptions(args);
  const recursive = options.has('r', 'R', 'recursive') || name === 'rimraf' || name === 'trash';
  for (const operand of options.operands) {
    // rm refuses these, whatever its options.
    if (name === 'rm' && /(^|\/)\.\.?\/*$/.test(operand)) continue;
    if (recursive) removePath(shell, operand);
    else if (options.has('d', 'dir')) removeIfEmpty(shell, operand);
    else if (shell.kindOf(operand.replaceAll(MAYBE, '')) !== 'directory') removePath(shell, operand);
  }
}

function rmdir({ args, shell }: Call): void {
  for (const folder of readOptions(args).operands) {
    if (shell.kindOf(folder) !== 'file') removeIfEmpty(shell, folder);
  }
}

function shred({ args, shell }: Call): void {
  const options = readOptions(args, 'n iterations s size random-source');
  for (const file of options.operands.filter((operand) => shell.kindOf(operand) === 'file')) {
    if (options.has('u', 'remove')) removePath(shell, file);
    else writeFile(shell, file);
  }
}

function truncate({ args, shell }: Call): void {
  const options = readOptions(args, 's size r reference');
  for (const file of options.operands) {
    if (!isUnmatched(shell, file)) writeFile(shell, file, options.value('s', 'size') === '0' ? '' : UNKNOWN);
  }
}

function dd({ args, shell }: Call): void {
  const target = args.findLast((arg) => arg.startsWith('of='))?.slice('of='.length);
  const appends = [/^oflag=.*append/, /^conv=.*notrunc/].every((flag) => args.some((arg) => flag.test(arg)));
  if (target) openFile(shell, target, appends)(UNKNOWN);
}
