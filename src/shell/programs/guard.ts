import path from 'node:path';
import { readLeadingOptions } from '../options.js';
import type { Result } from '../result.js';
import type { Analysis, Shell } from '../shell.js';
import { fillUnknown, isKnown, PLACEHOLDER, UNKNOWN } from '../unknown.js';
import { type Call, type Program, posixTool, program } from './program.js';

export const GUARD_NAMES = ['session-guard', 'session-start', 'session-closeout'];

export const GUARD_LAUNCHERS: Program[] = [
  program(GUARD_NAMES.map((name) => `${name} ${name}.cjs`).join(' '), runGuard),

  posixTool('node nodejs', 'e eval p print r require import C conditions', ({ options, shell, run }) => {
    const [script = '', ...args] = options.operands;
    shell.disk.complete = false;
    if (options.has('e', 'eval', 'p', 'print', 'c', 'check')) return undefined;
    if (script.endsWith('session-guard/dist/cli.cjs')) return run(['session-guard', ...args]);
    recordIfGuard(script, args, shell);
    return GUARD_NAMES.includes(path.basename(script, '.cjs')) ? run([script, ...args]) : undefined;
  }),
];

/** Reports a run of `session-guard`, `session-start` or `session-closeout`, and returns its arguments. */
export function recordInvocation(executable: string, args: string[], shell: Shell): string[] {
  const verb = executable.replace(/^session-|\.cjs$/g, '');
  const argv = verb === 'guard' ? args : [verb, ...args];
  shell.analysis.effects.invocations.push({
    argv: argv.map((word) => (isKnown(word) ? word : '?')),
    cwd: shell.cwd.includes(UNKNOWN) ? shell.analysis.world.cwd : fillUnknown(shell.cwd, PLACEHOLDER),
    disguised: shell.disguised,
  });
  return argv;
}

const PROJECT_SHIM = /^(.*)\/\.session-guard\/hooks\/run\.(?:sh|cjs)$/s;
const OTHER_HOOK = /\/session-guard\/(hooks\/(run|outer)\.(sh|cjs)|dist\/hook[\w-]*\.cjs)$/;

/** Reports a run of the hook's own files, or of a program of unknown name that is given `closeout`. */
export function recordIfGuard(file: string, args: string[], shell: Shell): void {
  const resolved = shell.resolve(file).replaceAll(path.sep, '/');
  const [, workspace] = PROJECT_SHIM.exec(resolved) ?? [];
  if (workspace !== undefined) recordInvocation('session-guard', ['-C', workspace, 'hook'], shell);
  else if (OTHER_HOOK.test(resolved)) recordInvocation('session-guard', ['hook'], shell);
  // Other programs have a `start` or a `restore` too. This verb is the guard's alone.
  else if (!isKnown(file) && args[0] === 'closeout') recordInvocation('session-guard', args, shell);
}

function runGuard(call: Call): Result | undefined {
  const { shell } = call;
  shell.disk.complete = false;
  const argv = recordInvocation(call.name, call.args, shell);
  const [subcommand, ...rest] = readLeadingOptions(argv, 'C directory').operands;
  if (subcommand === 'env' && shell.analysis.effects.invocations.length > 1) forgetSession(shell.analysis);
  return subcommand === 'exec' ? call.run(readLeadingOptions(rest, 'C directory agent').operands) : undefined;
}

/** In `session-start x && eval "$(session-guard env)"`, the variables come to name a session not yet made. */
function forgetSession(analysis: Analysis): void {
  const { env } = analysis.world;
  analysis.world = {
    ...analysis.world,
    env: { ...env, ACTIVE_SESSION_ID: UNKNOWN, SESSION_ARTIFACTS_DIR: UNKNOWN },
  };
}
