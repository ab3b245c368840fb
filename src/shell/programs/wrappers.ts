import { printed, type Result, UNKNOWN_RESULT } from '../result.js';
import type { Shell } from '../shell.js';
import { GUARD_NAMES } from './guard.js';
import { readLeadingOptions } from './options.js';
import type { Call, Program } from './program.js';

/** Programs that run the rest of their arguments. */
export const WRAPPERS: Program[] = [
  plain(['nohup', 'setsid', 'busybox', 'caffeinate']),
  plain(['time'], 'f format o output'),
  plain(['nice', 'ionice'], 'n adjustment c class'),
  plain(['stdbuf'], 'i o e'),
  plain(['timeout', 'gtimeout'], 's signal k kill-after', 1),
  { names: ['rtk'], run: rtk },
  { names: ['command', 'builtin'], run: command },
  { names: ['exec'], run: exec },
  { names: ['env', 'cross-env'], run: env },
  { names: ['sudo', 'doas'], run: sudo },
  { names: ['npx', 'pnpx', 'bunx'], run: (call) => runPackage(call, call.args) },
  { names: ['npm', 'pnpm', 'yarn', 'bun'], run: packageManager },
];

const PACKAGE_OPTIONS = 'p package c call w workspace C dir cwd prefix filter registry cache';

/** `ownOperands` come before the command, as the duration does for `timeout`. */
function plain(names: string[], valued = '', ownOperands = 0): Program {
  return {
    names,
    run: (call) => call.run(readLeadingOptions(call.args, valued).operands.slice(ownOperands)),
  };
}

/** A proxy that shortens other programs' output. Most of its subcommands take arguments of their own. */
function rtk(call: Call): Result {
  const [name = '', ...rest] = readLeadingOptions(call.args).operands;
  if (name === 'git' || name === 'gh') return call.run([name, ...rest]);
  call.shell.disk.complete = false;
  return name === 'proxy' ? call.run(rest) : UNKNOWN_RESULT;
}

function command(call: Call): Result {
  const options = readLeadingOptions(call.args);
  if (options.has('v', 'V')) return { ...printed(`${options.operands[0]}\n`), ok: undefined };
  return call.run(options.operands, call.shell);
}

function exec(call: Call): Result {
  const options = readLeadingOptions(call.args, 'a');
  if (options.operands.length === 0) return UNKNOWN_RESULT;
  const scope = call.shell.fork();
  scope.masked ||= options.has('c');
  call.shell.jump = 'exit';
  return call.run(options.operands, scope);
}

function env(call: Call): Result {
  const args = call.args[0] === '-' ? ['-i', ...call.args.slice(1)] : call.args;
  const options = readLeadingOptions(args, 'u unset C chdir S split-string');
  const scope = call.shell.fork(options.value('C', 'chdir'));
  scope.masked ||= options.has('i', 'ignore-environment');
  for (const name of options.values('u', 'unset')) scope.unset(name);
  const split = options.value('S', 'split-string');
  if (split === undefined || call.found.has(split)) return runAfterAssignments(call, options.operands, scope);
  return call.run(['env', ...split.split(/\s+/).filter(Boolean), ...options.operands], scope);
}

/** sudo clears the environment, and with it the agent markers. */
function sudo(call: Call): Result {
  const options = readLeadingOptions(call.args, 'u user g group D chdir p prompt C h host r t T U');
  if (options.has('l', 'list')) return UNKNOWN_RESULT;
  const scope = call.shell.fork(options.value('D', 'chdir'));
  scope.masked = true;
  return runAfterAssignments(call, options.operands, scope);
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

function packageManager(call: Call): Result {
  const options = readLeadingOptions(call.args, PACKAGE_OPTIONS);
  const scope = call.shell.fork(options.value('C', 'dir', 'cwd'));
  const [subcommand = '', ...rest] = options.operands;
  call.shell.disk.complete = false;
  if (['exec', 'x', 'dlx'].includes(subcommand)) return runPackage(call, rest, scope);
  // The others also run an executable by its bare name. `pnpm rm` and the like are their own commands.
  const argv = subcommand === 'run' ? rest : options.operands;
  const runsGuard = call.name !== 'npm' && GUARD_NAMES.includes(argv[0] ?? '');
  return runsGuard ? runPackage(call, argv, scope) : UNKNOWN_RESULT;
}
