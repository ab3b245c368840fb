/** A command line of the guard's own, read just far enough for a hook to know what it asks. */
export interface GuardCommand {
  verb: string;
  operands: string[];
  flags: Set<string>;
  directory?: string;
}

const TAKES_VALUE = new Set(['-C', '--directory', '--summary', '--ttl', '--reason', '--keep']);
const ADMINISTRATIVE = new Set(['off', 'on', 'uninstall', 'merge', 'restore', 'archive', 'hook']);
const LIFECYCLE = new Set(['start', 'ensure', 'next', 'resume', 'pause', 'closeout']);

export function parseGuardCommand(argv: string[]): GuardCommand {
  const words: string[] = [];
  const flags = new Set<string>();
  let directory: string | undefined;
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index] as string;
    if (word === '--') {
      words.push(...argv.slice(index + 1));
      break;
    }
    if (!word.startsWith('-')) {
      words.push(word);
      continue;
    }
    const [, flag = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-C)(.+)$/s.exec(word) ?? [];
    const value = attached ?? (TAKES_VALUE.has(flag) ? argv[++index] : undefined);
    if (flag === '-C' || flag === '--directory') directory = value;
    flags.add(flag);
  }
  const asksForHelp = flags.has('--help') || flags.has('-h');
  const [verb = '', ...operands] = words;
  return { verb: asksForHelp ? 'help' : verb, operands, flags, directory };
}

/** Commands that are never an agent's. `hook` is one, since a made-up payload could pass for a person's. */
export function isAdministrative({ verb, operands, flags }: GuardCommand): boolean {
  if (flags.has('--dry-run')) return false;
  return (
    ADMINISTRATIVE.has(verb) ||
    (verb === 'changes' && flags.has('--forget')) ||
    (verb === 'history' && operands[0] === 'forget') ||
    (verb === 'doctor' && flags.has('--fix')) ||
    (verb === 'init' && flags.has('--replace')) ||
    (verb === 'sink' && (operands[0] === 'enable' || operands[0] === 'disable'))
  );
}

export function isLifecycle({ verb }: GuardCommand): boolean {
  return LIFECYCLE.has(verb);
}
