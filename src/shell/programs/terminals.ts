import { readLeadingOptions, readOptions } from '../options.js';
import { exactText } from '../result.js';
import type { Shell } from '../shell.js';
import { UNKNOWN } from '../unknown.js';
import { GUARD_NAMES, recordInvocation } from './guard.js';
import { type Call, type Program, posixTool, program } from './program.js';

const TMUX_STARTS = /^(new|new-session|neww|new-window|splitw|split-window|respawn-pane|respawn-window)$/;
/** A guard executable, not a path through the package's folder, and the words up to the end of its statement. */
const MENTION = new RegExp(
  `(?<![\\w.-])(${GUARD_NAMES.join('|')})(?:\\.cjs)?(?![\\w./-])([^\\n;)\\]]*)`,
  'g',
);

/** Programs that give a command a terminal, where the guard would put its question to whoever is typing. */
export const TERMINALS: Program[] = [
  program('script', (call) => {
    const leading = readLeadingOptions(call.args, 'c command E I O B T m');
    const [, ...command] = leading.operands;
    // BSD's form is `script file command…`; util-linux's has -c, before or after the file.
    if (command[0] && !command[0].startsWith('-')) return call.run(command, onTerminal(call.shell));
    const text = readOptions(call.args, 'c command').value('c', 'command');
    if (text !== undefined) return call.script(text, onTerminal(call.shell));
    const typed = mentionsGuard(call) ? exactText(call.shell.stdin.stream) : UNKNOWN;
    return call.script(typed, onTerminal(call.shell));
  }),

  posixTool('unbuffer faketty winpty', '', ({ options, shell, run }) =>
    run(options.operands, onTerminal(shell)),
  ),

  program('tmux', (call) => {
    const commands: string[][] = [[]];
    for (const word of readLeadingOptions(call.args, 'L S f').operands) {
      if (word === ';') commands.push([]);
      else commands.at(-1)?.push(word);
    }
    for (const [verb = '', ...args] of commands) {
      if (verb === 'send' || verb === 'send-keys') type(call, readLeadingOptions(args, 't N').operands);
      if (!TMUX_STARTS.test(verb)) continue;
      const options = readLeadingOptions(args, 'c e F l n s t x y');
      const scope = onTerminal(call.shell.fork(options.value('c')));
      if (options.operands.length > 1) call.run(options.operands, scope);
      else call.script(options.operands[0] ?? '', scope);
    }
  }),

  posixTool('screen', 'S c e h p t T', (call) => {
    const { options } = call;
    const [first, ...rest] = options.operands;
    if (options.has('X') && first === 'stuff') type(call, [rest.join(' ').replace(/\\[nr]|\^M|\r/g, '\n')]);
    else call.run(options.operands, onTerminal(call.shell));
  }),

  unparsedLanguage('expect', /\bspawn\b/),
  unparsedLanguage('socat', /\bpty\b/i),
  unparsedLanguage('python', /\bpty\.(spawn|fork)\b|\bopenpty\b|\bpexpect\b|\bfrom pty import\b/),
];

function onTerminal(shell: Shell): Shell {
  return Object.assign(shell.spawn(), { masked: true });
}

/** Keys typed into a terminal that is already open, in a folder that is not known. */
function type(call: Call, keys: string[]): void {
  const text = keys
    .map((key) => (/^(Enter|C-[mj])$/.test(key) ? '\n' : key === 'Space' ? ' ' : key))
    .join('');
  call.script(text, onTerminal(call.shell.fork(UNKNOWN)));
}

/** A language that is not parsed. Its code counts if it both opens a terminal and names the guard. */
function unparsedLanguage(name: string, opensTerminal: RegExp): Program {
  return program(name, (call) => {
    const { args, shell } = call;
    shell.disk.complete = false;
    if (!mentionsGuard(call)) return;
    const files = args.map((arg) => shell.contentOf(arg));
    const code = [...args, ...files, exactText(shell.stdin.stream)].join('\n');
    if (!opensTerminal.test(code)) return;
    for (const [, executable = '', rest = ''] of code.matchAll(MENTION)) {
      if (shell.budget.step()) recordInvocation(executable, wordsIn(rest), onTerminal(shell));
    }
  });
}

/** Arguments in a list or in a string, without the options that socat puts after a comma. */
function wordsIn(code: string): string[] {
  return code.replace(/,[a-z].*/, '').match(/[^\s'",[]+/g) ?? [];
}

/** These programs are given any text, so it is read as commands only in a line that names the guard. */
function mentionsGuard({ shell }: Call): boolean {
  return GUARD_NAMES.some((name) => shell.analysis.command.includes(name));
}
