import { readLeadingOptions } from '../options.js';
import { printed, type Result, UNKNOWN_RESULT } from '../result.js';
import type { Shell } from '../shell.js';
import { GUARD_NAMES } from './guard.js';
import { type Call, type Program, posixTool, program } from './program.js';

const PACKAGE_OPTIONS = 'p package c call w workspace C dir cwd prefix filter registry cache';

/** Programs that run the rest of their arguments. */
export const WRAPPERS: Program[] = [
  plain('nohup setsid busybox caffeinate'),
  plain('time', 'f format o output'),
  plain('nice ionice', 'n adjustment c class'),
  plain('stdbuf', 'i o e'),
  plain('timeout gtimeout', 's signal k kill-after', 1),

  // A proxy that shortens other programs' output. Most of its subcommands take arguments of their own.
  posixTool('rtk', '', (call) => {
    const [name = '', ...rest] = call.options.operands;
    if (name === 'git' || name === 'gh') return call.run([name, ...rest]);
    call.shell.disk.complete = false;
    return name === 'proxy' ? call.run(rest) : UNKNOWN_RESULT;
  }),

  posixTool('command builtin', '', ({ options, run, shell }) => {
    if (options.has('v', 'V')) return { ...printed(`${options.operands[0]}\n`), ok: undefined };
    return run(options.operands, shell);
  }),

  posixTool('exec', 'a', ({ options, shell, run }) => {
    if (options.operands.length === 0) return UNKNOWN_RESULT;
    const scope = shell.fork();
    scope.masked ||= options.has('c');
    shell.jump = 'exit';
    return run(options.operands, scope);
  }),

  program('env cross-env', (call) => {
    const args = call.args[0] === '-' ? ['-i', ...call.args.slice(1)] : call.args;
    const options = readLeadingOptions(args, 'u unset C chdir S split-string');
    const scope = call.shell.fork(options.value('C', 'chdir'));
    scope.masked ||= options.has('i', 'ignore-environment');
    for (const name of options.values('u', 'unset')) scope.unset(name);
    const split = options.value('S', 'split-string');
    if (split === undefined || call.found.has(split))
      return runAfterAssignments(call, options.operands, scope);
    return call.run(['env', ...split.split(/\s+/).filter(Boolean), ...options.operands], scope);
  }),

  // sudo clears the environment, and with it the agent markers.
  posixTool('sudo doas', 'u user g group D chdir p prompt C h host r t T U', (call) => {
    const { options } = call;
    if (options.has('l', 'list')) return UNKNOWN_RESULT;
    const scope = call.shell.fork(options.value('D', 'chdir'));
    scope.masked = true;
    return runAfterAssignments(call, options.operands, scope);
  }),

  program('npx pnpx bunx', (call) => runPackage(call, call.args)),

  posixTool('npm pnpm yarn bun', PACKAGE_OPTIONS, (call) => {
    const { options } = call;
    const scope = call.shell.fork(options.value('C', 'dir', 'cwd'));
    const [subcommand = '', ...rest] = options.operands;
    call.shell.disk.complete = false;
    if (['exec', 'x', 'dlx'].includes(subcommand)) return runPackage(call, rest, scope);
    // The others also run an executable by its bare name. `pnpm rm` and the like are their own commands.
    const argv = subcommand === 'run' ? rest : options.operands;
    const runsGuard = call.name !== 'npm' && GUARD_NAMES.includes(argv[0] ?? '');
    return runsGuard ? runPackage(call, argv, scope) : UNKNOWN_RESULT;
  }),
];

/** `ownOperands` come before the command, as the duration does for `timeout`. */
function plain(names: string, valued = '', ownOperands = 0): Program {
  return posixTool(names, valued, ({ options, run }) => run(options.operands.slice(ownOperands)));
}

function runAfterAssignments(call: Call, words: string[], scope: Shell): Result {
  for (const [at, word] of words.entries()) {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (!name) return call.run(words.slice(at), scope);
    scope.set(name, [value], true);
  }
  return UNKNOWN_RESULT;
}

function runPackage(call: Call, args: string[], scope = call.shell.fork()): Result {
  const options = readLeadingOptions(args, PACKAGE_OPTIONS);
  const script = options.value('c', 'call');
  if (script !== undefined) return call.script(script, scope.spawn());
  const [name = '', ...rest] = options.operands;
  if (call.found.has(name)) return UNKNOWN_RESULT;
  return call.run([name.replace(/(?<=.)@[^/]*$/, ''), ...(rest[0] === '--' ? rest.slice(1) : rest)], scope);
}
