import { isUnmatched, makeFolder, openFile, removePath, writeFile } from '../changes.js';
import { exactText, printed } from '../result.js';
import type { Shell } from '../shell.js';
import { MAYBE, UNKNOWN } from '../unknown.js';
import { gnuTool, type Program, program } from './program.js';

export const FILE_TOOLS: Program[] = [
  gnuTool('mkdir', 'm mode', ({ options, shell }) => {
    for (const folder of options.operands) makeFolder(shell, folder);
  }),

  gnuTool('touch', 'd date r reference t', ({ options, shell }) => {
    for (const file of options.operands) {
      const absent = options.has('c', 'no-create') ? !shell.kindOf(file) : isUnmatched(shell, file);
      if (!absent) openFile(shell, file, true)('');
    }
  }),

  gnuTool('tee sponge', '', ({ name, options, shell }) => {
    const { stream } = shell.stdin;
    for (const file of options.operands) openFile(shell, file, options.has('a', 'append'))(exactText(stream));
    return { ...printed(name === 'tee' ? stream : UNKNOWN), ok: undefined };
  }),

  gnuTool('rm unlink rimraf trash', '', ({ name, options, shell }) => {
    const recursive = options.has('r', 'R', 'recursive') || name === 'rimraf' || name === 'trash';
    for (const operand of options.operands) {
      // rm refuses these, whatever its options.
      if (name === 'rm' && /(^|\/)\.\.?\/*$/.test(operand)) continue;
      if (recursive) removePath(shell, operand);
      else if (options.has('d', 'dir')) removeIfEmpty(shell, operand);
      else if (shell.kindOf(operand.replaceAll(MAYBE, '')) !== 'directory') removePath(shell, operand);
    }
  }),

  gnuTool('rmdir', '', ({ options, shell }) => {
    for (const folder of options.operands) {
      if (shell.kindOf(folder) !== 'file') removeIfEmpty(shell, folder);
    }
  }),

  gnuTool('shred', 'n iterations s size random-source', ({ options, shell }) => {
    for (const file of options.operands.filter((operand) => shell.kindOf(operand) === 'file')) {
      if (options.has('u', 'remove')) removePath(shell, file);
      else writeFile(shell, file);
    }
  }),

  gnuTool('truncate', 's size r reference', ({ options, shell }) => {
    for (const file of options.operands) {
      if (!isUnmatched(shell, file))
        writeFile(shell, file, options.value('s', 'size') === '0' ? '' : UNKNOWN);
    }
  }),

  program('dd', ({ args, shell }) => {
    const target = args.findLast((arg) => arg.startsWith('of='))?.slice('of='.length);
    const appends = [/^oflag=.*append/, /^conv=.*notrunc/].every((flag) =>
      args.some((arg) => flag.test(arg)),
    );
    if (target) openFile(shell, target, appends)(UNKNOWN);
  }),
];

/** Removes a file, or a folder with nothing in it. */
export function removeIfEmpty(shell: Shell, operand: string): void {
  const file = shell.resolve(operand.replaceAll(MAYBE, ''));
  if (shell.disk.kindOf(file) !== 'directory' || shell.disk.list(file).length === 0)
    removePath(shell, operand);
}
