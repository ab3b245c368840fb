import { readLeadingOptions } from '../options.js';
import type { Call } from '../programs/program.js';
import { exactText } from '../result.js';
import type { Shell } from '../shell.js';
import { isKnown } from '../unknown.js';
import { readGitOptions } from './options.js';
import { mayBeAlias } from './subcommands.js';
import type { GitCommand, GitPlace } from './types.js';

const GLOBAL_OPTIONS = 'C c git-dir work-tree namespace config-env super-prefix attr-source';
const PATHSPEC_MAGIC = ['literal', 'glob', 'noglob', 'icase'];

/** Reads git's own options, which come before the subcommand. `shell` is in the folder that `-C` leads to. */
export function gitCommandOf(call: Call): { command: GitCommand; shell: Shell } {
  const globals = readLeadingOptions(call.args, GLOBAL_OPTIONS);
  const [subcommand = '', ...args] = globals.operands;
  const shell = globals.values('C').reduce((scope, folder) => scope.fork(folder), call.shell);
  // Only what the line sets counts. The hook's own environment is not that of the agent's shell.
  const variable = (name: string): string | undefined => shell.variables.get(name)?.values[0];
  const [gitDir, workTree] = [
    globals.value('git-dir') ?? variable('GIT_DIR'),
    globals.value('work-tree') ?? variable('GIT_WORK_TREE'),
  ].map((folder) => (folder ? shell.resolve(folder) : undefined));
  const settings = globals.values('c').map((setting) => {
    const [, key = '', value = 'true'] = /^([^=]*)(?:=(.*))?$/s.exec(setting) ?? [];
    return [key.toLowerCase(), value];
  });
  const input = subcommand === 'apply' ? exactText(shell.stdin.stream) : listedPathspecs(args, shell);
  const command: GitCommand = {
    place: { cwd: shell.cwd, gitDir, workTree },
    subcommand: globals.has('h', 'help', 'v', 'version') ? 'help' : subcommand,
    args,
    config: Object.fromEntries(settings),
    magic: PATHSPEC_MAGIC.filter(
      (name) => globals.has(`${name}-pathspecs`) || variable(`GIT_${name.toUpperCase()}_PATHSPECS`) === '1',
    ),
    globbed: args.filter((word) => call.found.has(word)),
    input: input !== undefined && (isKnown(input) || subcommand !== 'apply') ? input : undefined,
  };
  return { command, shell };
}

/** The text for `--pathspec-from-file`, where it comes from the line and not from a file that is there already. */
function listedPathspecs(args: string[], shell: Shell): string | undefined {
  if (!args.some((word) => word.startsWith('--pathspec-fr'))) return undefined;
  const name = readGitOptions(args, 'pathspec-from-file=').value('pathspec-from-file') ?? '';
  if (name === '-') return exactText(shell.stdin.stream);
  const file = shell.resolve(name);
  const isWritten = shell.analysis.effects.changes.some((change) => change.path === file);
  return isWritten ? shell.disk.contentOf(file) : undefined;
}

export function isKnownPlace({ cwd, gitDir = '', workTree = '' }: GitPlace): boolean {
  return isKnown(cwd + gitDir + workTree);
}

export function aliasOf({ subcommand, config, place }: GitCommand, shell: Shell): string | undefined {
  if (!/^[a-z][a-z\d-]*$/i.test(subcommand) || !mayBeAlias(subcommand)) return undefined;
  const key = `alias.${subcommand.toLowerCase()}`;
  return config[key] ?? (isKnownPlace(place) ? shell.analysis.world.gitConfig?.(place.cwd, key) : undefined);
}

/** Git splits an alias at spaces, and knows quotes and backslashes but no other shell syntax. */
export function aliasWords(alias: string): string[] {
  return (alias.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs) ?? []).map((word) =>
    word.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
      (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(.)/gs, '$1'),
    ),
  );
}
