import type { Replacement } from '../../hosts/hook-event.js';
import { parsePatch } from '../../hosts/patch.js';
import { isUnmatched, reportChange } from '../changes.js';
import { readOptions } from '../options.js';
import { exactText } from '../result.js';
import type { Shell } from '../shell.js';
import { isKnown } from '../unknown.js';
import { type Program, program } from './program.js';

export const EDITORS: Program[] = [
  program('sed gsed', ({ args, shell }) => {
    const at = args.findIndex((arg) => /^-[nErsuz]*i|^--in-place/.test(arg));
    if (at < 0) return;
    // BSD's sed takes the suffix for backups as a word of its own.
    const hasSuffix = args[at]?.endsWith('i') && /^(\.\w+)?$/.test(args[at + 1] ?? '-');
    const options = readOptions(args.toSpliced(at, hasSuffix ? 2 : 1), 'e expression f file l line-length');
    const scriptIsOperand = !options.has('e', 'expression', 'f', 'file');
    const scripts = scriptIsOperand ? options.operands.slice(0, 1) : options.values('e', 'expression');
    const printsEveryLine =
      !/^-[Ersuz]*n/.test(args[at] ?? '') && !options.has('n', 'quiet', 'silent', 'f', 'file');
    const replacements = printsEveryLine ? plainSubstitutions(scripts) : undefined;
    editAll(options.operands.slice(scriptIsOperand ? 1 : 0), shell, replacements);
  }),

  program('perl', ({ args, shell }) => {
    let inPlace = false;
    let hasProgram = false;
    let at = 0;
    for (; args[at]?.startsWith('-'); at++) {
      const [, letter, rest] = /^-[\dalnpstuwTW]*([ieE])(.*)/s.exec(args[at] ?? '') ?? [];
      if (letter === 'i') inPlace = true;
      else if (letter) {
        hasProgram = true;
        if (!rest) at++;
      }
    }
    if (inPlace) editAll(args.slice(hasProgram ? at : at + 1), shell);
    else shell.disk.complete = false;
  }),

  program('apply_patch applypatch', ({ args, shell }) => {
    const patch = args[0] ?? exactText(shell.stdin.stream);
    const exact = isKnown(patch);
    for (const change of parsePatch(patch))
      reportChange(shell, exact ? change : { action: change.action, path: change.path });
  }),
];

/**
 * The replacements of scripts that substitute only literal text, so that an edit of a settings file can be judged.
 * A substitution without `g` is treated as if it had it.
 */
function plainSubstitutions(scripts: string[]): Replacement[] | undefined {
  const replacements: Replacement[] = [];
  for (const script of scripts) {
    const [command, from = '', to = '', flags = '?', ...rest] = script.split(script[1] ?? '/');
    const isPlain = /^[^\\.*+?^$|()[\]{}\n]+$/.test(from.replaceAll('\\.', '_')) && !/[\\&\n]/.test(to);
    if (command !== 's' || !isPlain || !/^g?$/.test(flags) || rest.length > 0 || !isKnown(script))
      return undefined;
    replacements.push({ from: from.replaceAll('\\.', '.'), to, all: true });
  }
  return replacements;
}

function editAll(files: string[], shell: Shell, replacements?: Replacement[]): void {
  for (const file of files) {
    if (shell.kindOf(file) !== 'directory' && !isUnmatched(shell, file))
      reportChange(shell, { action: 'edit', path: file, replacements });
  }
}
