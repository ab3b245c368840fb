import path from 'node:path';
import { isKnown } from '../unknown.js';
import { hasUnstaged, isStaged, isUncommitted, pathsOf } from './checkout.js';
import type { Subcommand } from './run.js';

/** It changes nothing, but `git diff | git apply -R` discards what it prints. */
export const DIFF: Subcommand = {
  options: 'cached staged',
  read({ options, checkout, select }) {
    checkout.lastDiff = () => {
      const { operands, separator } = options;
      const revisions = separator ?? operands.filter((word) => checkout.find(word)).length;
      const chosen = select(operands.slice(revisions));
      return checkout.files.filter((file) => {
        if (revisions > 1 || !chosen.has(file.path)) return false;
        if (options.has('cached', 'staged')) return isStaged(file);
        return (revisions > 0 && isStaged(file)) || hasUnstaged(file);
      });
    };
  },
};

export const APPLY: Subcommand = {
  options: 'R|reverse check stat numstat summary apply cached p= C= directory= include= exclude= whitespace=',
  read({ options, checkout, command, world, report }) {
    const onlyLooks = options.has('check', 'stat', 'numstat', 'summary') && !options.has('apply');
    if (!options.has('reverse') || onlyLooks || options.has('cached', 'directory', 'include', 'exclude'))
      return;
    const read = (name: string): string | undefined => {
      if (name === '-') return command.input;
      return isKnown(name) ? world.readText(path.resolve(command.place.cwd, name)) : undefined;
    };
    const patches = (options.operands.length > 0 ? options.operands : ['-']).map(read);
    const action = 'git apply --reverse';
    if (patches.includes(undefined)) {
      report({ kind: 'discard', action, files: pathsOf(checkout.lastDiff?.() ?? []), limited: ['restore'] });
      return;
    }
    const lines = addedLines(patches.join('\n'), Number(options.value('p') ?? 1));
    const files = pathsOf(checkout.files.filter(isUncommitted)).filter((file) => lines.has(file));
    report({ kind: 'discard', action, files, lines });
  },
};

/** The lines that a unified diff adds to each file, which are those that its reverse takes out. */
function addedLines(patch: string, strippedFolders: number): Map<string, string[]> {
  const added = new Map<string, string[]>();
  const lines = patch.split(/\r?\n/);
  let current: string[] = [];
  for (const [at, line] of lines.entries()) {
    if (line.startsWith('+++ ') && lines[at - 1]?.startsWith('--- ')) {
      const file = line.slice(4).replace(/\t.*/, '').split('/').slice(strippedFolders).join('/');
      current = added.get(file) ?? [];
      added.set(file, current);
    } else if (line.startsWith('+')) current.push(line.slice(1));
  }
  return added;
}
