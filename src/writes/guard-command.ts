import { parseArgs } from 'node:util';

/** One of session-guard's own command lines, parsed just far enough for a hook to judge it. */
export interface GuardCommand {
  verb: string;
  operands: string[];
  /** The options given, without their dashes. */
  flags: Set<string>;
  directory?: string;
}

// The hook cannot afford to load the commands' definitions, so test/entry/cli/reference.test.js generates this from them.
const VALUE_OPTIONS =
  'agent carry change conversation directory/C format host keep limit lines/L message/m note note-file out promote reason role session shell since summary ttl turn';

const ADMINISTRATIVE = new Set(['off', 'on', 'uninstall', 'merge', 'restore', 'archive', 'hook']);
const LIFECYCLE = new Set(['start', 'ensure', 'next', 'resume', 'pause', 'closeout']);

export function parseGuardCommand(argv: string[]): GuardCommand {
  const specs = VALUE_OPTIONS.split(' ').map((names) => {
    const [long, short] = names.split('/');
    return [long, { type: 'string', ...(short && { short }) }];
  });
  const { values, positionals } = parseArgs({
    args: argv,
    options: Object.fromEntries(specs),
    strict: false,
  });
  const [verb = '', ...operands] = positionals;
  const directory = typeof values.directory === 'string' ? values.directory : undefined;
  return {
    verb: values.help || values.h ? 'help' : verb,
    operands,
    flags: new Set(Object.keys(values)),
    directory,
  };
}

/** Commands that an agent may never run. `hook` is one, because a forged payload could pass for a person's prompt. */
export function isAdministrative({ verb, operands, flags }: GuardCommand): boolean {
  if (flags.has('dry-run')) return false;
  return (
    ADMINISTRATIVE.has(verb) ||
    (verb === 'changes' && flags.has('forget')) ||
    (verb === 'history' && operands[0] === 'forget') ||
    (verb === 'doctor' && flags.has('fix')) ||
    (verb === 'init' && (flags.has('replace') || flags.has('share-conversations'))) ||
    (verb === 'sink' && (operands[0] === 'enable' || operands[0] === 'disable'))
  );
}

export function isLifecycle({ verb }: GuardCommand): boolean {
  return LIFECYCLE.has(verb);
}
