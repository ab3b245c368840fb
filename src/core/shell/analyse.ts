import path from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import type { ShellEffects, ShellWorld } from './types.js';

/** What a command line would create, change or remove, and which of the guard's executables it runs. */
export function analyseShell(command: string, world: ShellWorld): ShellEffects {
  const effects: ShellEffects = { changes: [], invocations: [], gitBringsFiles: false };
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Redirect' && node.operator === '>' && node.target && !node.target.parts) {
      const file = path.resolve(world.cwd, node.target.value);
      if (!file.startsWith('/dev/')) effects.changes.push({ action: 'write', path: file });
    }
    if (node.type === 'Command') {
      const name = path.basename(node.name?.value ?? '');
      const args = node.args.map((word) => (word.type === 'Word' ? word.value : word.text));
      const argv = name === 'session-guard' ? args : [name.slice('session-'.length), ...args];
      if (/^session-(guard|start|closeout)$/.test(name))
        effects.invocations.push({ argv, cwd: world.cwd, disguised: false });
      const action = name === 'mkdir' ? 'mkdir' : name === 'rm' ? 'remove' : undefined;
      for (const file of args.filter((word) => !/^-|[$`*{]/.test(word))) {
        if (action) effects.changes.push({ action, path: path.resolve(world.cwd, file) });
      }
    }
    forEachChild(node, visit);
  };
  visit(parse(command));
  return effects;
}
