import { readLeadingOptions } from '../options.js';
import { inSequence, type Result, textOf, UNKNOWN_RESULT } from '../result.js';
import { UNKNOWN } from '../unknown.js';
import { recordIfGuard } from './guard.js';
import { type Call, type Program, posixTool, program } from './program.js';

/** Programs that build commands from text. */
export const SHELLS: Program[] = [
  program('sh bash zsh dash', startShell),
  program('pwsh powershell pwsh.exe powershell.exe', startPowerShell),
  program('eval', (call) => call.script(call.args.join(' '), call.shell)),

  posixTool('xargs', 'I J n L P d a E s max-args max-procs delimiter arg-file', (call) => {
    const { options, shell } = call;
    const command = options.operands;
    if (command[0] === undefined || !call.acts(command[0])) {
      shell.disk.complete = false;
      return UNKNOWN_RESULT;
    }
    const slot = options.value('I', 'J', 'replace') ?? (options.has('i', 'replace') ? '{}' : undefined);
    const delimiter = options.has('0', 'null') ? '\0' : options.value('d', 'delimiter')?.replace('\\n', '\n');
    const input = options.has('a', 'arg-file') ? UNKNOWN : textOf(shell.stdin.stream);
    const items = itemsOf(input, delimiter ?? (slot ? '\n' : undefined));
    const perRun = slot ? 1 : Number(options.value('n', 'max-args', 'L')) || items.length;
    const results: Result[] = [];
    for (let at = 0; at === 0 || (at < items.length && shell.budget.mayRepeat); at += Math.max(1, perRun)) {
      const batch = items.slice(at, at + perRun);
      if (batch.length === 0 && (slot || options.has('r', 'no-run-if-empty'))) break;
      if (!shell.budget.afford(batch.join('').length * (slot ? command.join('').split(slot).length : 1)))
        break;
      const argv = slot
        ? command.map((word) => word.replaceAll(slot, () => batch.join('')))
        : command.concat(batch);
      results.push(call.run(argv, Object.assign(shell.fork(), { stdin: { stream: '' } })));
    }
    return { ...inSequence(results), ok: undefined };
  }),

  // GNU parallel gives a shell its command once for each item. With no command, each item is one.
  posixTool('parallel', 'j jobs P I n N L a arg-file d delimiter halt timeout joblog', (call) => {
    const { options, shell } = call;
    const { operands } = options;
    const end = operands.findIndex((word) => word.startsWith(':::'));
    const command = (end < 0 ? operands : operands.slice(0, end)).join(' ');
    const given = operands.slice(end + 1);
    // Several sources are combined, and `::::` names files of items.
    const isListed = operands[end] === ':::' && !given.some((word) => word.startsWith(':::'));
    const input = end < 0 && !options.has('a', 'arg-file') ? textOf(shell.stdin.stream) : UNKNOWN;
    const items = isListed ? given : itemsOf(input, options.has('0', 'null') ? '\0' : '\n');
    if (options.has('dry-run')) return UNKNOWN_RESULT;
    const slot = options.value('I') ?? '{}';
    const parts = /\{[\d./#%]+\}/g;
    const template = command.includes(slot) || parts.test(command) ? command : `${command} ${slot}`;
    const script = template.replaceAll(parts, UNKNOWN).replaceAll(slot, () => '"$1"');
    const results: Result[] = [];
    for (const item of items) {
      if (results.length > 0 && !shell.budget.mayRepeat) break;
      results.push(call.script(command ? script : item, shell.spawn(['sh', item])));
    }
    return { ...inSequence(results), ok: undefined };
  }),

  // It gives its words to a shell, unless told to run them as they are.
  posixTool('watch', 'n interval q equexit', (call) => {
    const { operands, has } = call.options;
    return has('x', 'exec') ? call.run(operands) : call.script(operands.join(' '), call.shell.spawn());
  }),

  // Only a file that this line wrote can be analysed.
  program('source .', ({ args: [file = '', ...args], shell, script }) => {
    recordIfGuard(file, args, shell);
    const result = script(shell.contentOf(file), shell);
    if (shell.jump === 'return') shell.jump = undefined;
    return result;
  }),
];

function startShell(call: Call): Result {
  const { shell } = call;
  // `-o` takes the next word even in the middle of a cluster, and `+e` is an option too.
  const args = call.args.map((arg) =>
    /^[-+][a-zA-Z]+$/.test(arg) ? `-${arg.slice(1).replace(/o(.*)/, '$1o')}` : arg,
  );
  const options = readLeadingOptions(args, 'o O rcfile init-file');
  const operands = call.args.slice(args.length - options.operands.length);
  const [first = '-', ...rest] = operands;
  if (options.has('n')) return UNKNOWN_RESULT;
  const child = shell.spawn(options.has('c') ? [rest[0] ?? call.name, ...rest.slice(1)] : operands);
  for (const option of [...options.values('O'), ...(call.name === 'zsh' ? ['globstar', 'zsh'] : [])])
    child.options.add(option);
  if (options.has('c')) return call.script(first, child);
  if (first !== '-' && !options.has('s')) {
    recordIfGuard(first, rest, shell);
    return call.script(shell.contentOf(first), child);
  }
  child.parameters = [call.name, ...(first === '-' ? rest : operands)];
  child.stdin = { stream: UNKNOWN };
  return call.script(textOf(shell.stdin.stream), child);
}

function itemsOf(input: string, delimiter: string | undefined): string[] {
  if (delimiter) return input.split(delimiter).filter(Boolean);
  const words = input.match(/(?:"[^"\n]*"|'[^'\n]*'|\\.|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'));
}

/** `-ExecutionPolicy`, `-WorkingDirectory`, `-WindowStyle` and the other options that take a value. */
const POWERSHELL_VALUED = /^-(?:ex\w*|ep|wd|wo\w*|w|wi\w*|o|of|ou\w*|if|inp\w*|conf\w*|se\w*)$/i;

function startPowerShell({ name, args, shell, found }: Call): void {
  shell.disk.complete = false;
  let child = shell.spawn();
  let at = 0;
  const isOption = (full: string): boolean =>
    /^-./.test(args[at] ?? '') && full.startsWith(args[at]?.toLowerCase() ?? '');
  for (; /^-./.test(args[at] ?? '') && !isOption('-command') && !isOption('-file'); at++) {
    if (isOption('-encodedcommand') || args[at] === '-ec') return;
    if (/^-(?:wd|wo)/i.test(args[at] ?? '')) child = child.fork(args[at + 1] ?? UNKNOWN);
    if (POWERSHELL_VALUED.test(args[at] ?? '')) at++;
  }
  // With neither option, Windows PowerShell takes its operands for a command, and `pwsh` for a file.
  const isFile = isOption('-file') || (!isOption('-command') && name.startsWith('pwsh'));
  const words = args.slice(isOption('-file') || isOption('-command') ? at + 1 : at);
  const [first = '-'] = words;
  if (words.some((word) => found.has(word))) return;
  const named = isFile ? child.contentOf(first) : words.join(' ');
  const script = first === '-' ? textOf(shell.stdin.stream) : named;
  shell.analysis.runPowerShell?.(script, child);
}
