import { removePath, writeFile, writeInto } from '../changes.js';
import { readOptions } from '../options.js';
import { FRESH } from '../unknown.js';
import { gnuTool, type Program, program } from './program.js';

/** Downloads and archives. What is inside an archive is not known, only where it goes. */
export const TRANSFERS: Program[] = [
  gnuTool(
    'curl',
    'o output output-dir A b c C d D e E F H K m r T u U w x X header data',
    ({ options, shell }) => {
      const folder = shell.fork(options.value('output-dir'));
      const named = options.has('O', 'remote-name') ? downloadNames(options.operands) : [];
      for (const file of [...options.values('o', 'output'), ...named])
        if (file !== '-') writeFile(folder, file);
    },
  ),

  gnuTool('wget', 'O output-document P directory-prefix o a e i t T U w header', ({ options, shell }) => {
    const document = options.value('O', 'output-document');
    if (options.has('spider') || document === '-') return;
    if (document !== undefined) writeFile(shell, document);
    else {
      const folder = shell.fork(options.value('P', 'directory-prefix'));
      // wget numbers a download rather than replace a file.
      for (const name of downloadNames(options.operands))
        writeFile(folder, folder.kindOf(name) ? FRESH : name);
    }
  }),

  program('tar', ({ args: [first = '', ...rest], shell }) => {
    // In the old style, `tar xfC a.tar dir`, the letters have no dash and their values follow in order.
    const spelledOut = /^\w{1,32}$/.test(first)
      ? [...first].flatMap((letter) => [`-${letter}`, ...('fCTX'.includes(letter) ? rest.splice(0, 1) : [])])
      : [first];
    const options = readOptions([...spelledOut, ...rest], 'f file C directory T files-from X I exclude');
    const folder = options.value('C', 'directory') ?? '.';
    const archive = options.value('f', 'file') ?? '-';
    if (options.has('x', 'extract', 'get')) {
      shell.disk.complete = false;
      if (!options.has('O', 'to-stdout')) writeInto(shell, folder);
    } else if (options.has('c', 'create', 'r', 'append', 'u', 'update')) {
      if (archive !== '-') writeFile(shell, archive);
      if (options.has('remove-files'))
        for (const member of options.operands) removePath(shell.fork(folder), member);
    }
  }),

  gnuTool('unzip', 'd P', ({ options, shell }) => {
    if (options.operands.length === 0 || options.has('l', 'p', 't', 'v', 'c', 'z', 'Z')) return;
    shell.disk.complete = false;
    writeInto(shell, options.value('d') ?? '.');
  }),
];

function downloadNames(operands: string[]): string[] {
  return operands
    .filter((operand) => operand.includes('://'))
    .map((url) => url.split(/[?#]/)[0]?.split('/').slice(3).at(-1) || FRESH);
}
