import { shortName } from '../../agents/identity.js';
import * as telling from '../../agents/tell.js';
import { HOSTS } from '../../hosts/registry.js';
import { GuardError } from '../../lib/errors.js';
import { named, oneLine } from '../../lib/text.js';
import * as spawning from '../../spawn/environment.js';
import { exec as runAgent } from '../../spawn/exec.js';
import { exportLines } from '../../spawn/shell-exports.js';
import { command, operation } from '../define.js';
import { argument, callback, option, optional, satisfying, text, texts } from '../fields.js';

const SHELLS = ['sh', 'bash', 'zsh', 'fish', 'powershell'];

export const exec = operation(runAgent, {
  name: 'exec',
  summary: 'Run an agent in the active session',
  examples: ['session-guard exec --agent reviewer -- codex exec "review the diff"'],
  passThrough: true,
  parameters: { argv: argument('<command...>', texts) },
  options: {
    agent: option('--agent <name>', 'the name under which its work is recorded'),
    onSpawn: callback,
  },
  run({ guard, input: { argv, agent }, terminal }) {
    // A terminal sends Ctrl-C to the child as well. Forwarding it would make one keypress two.
    const atTerminal = (['stdin', 'stdout', 'stderr'] as const).some((stream) =>
      terminal.io.isTerminal?.(stream),
    );
    return terminal.superviseChild(
      (onSpawn) => runAgent(guard, argv, { agent, onSpawn }),
      atTerminal ? ['SIGINT', 'SIGQUIT'] : [],
    );
  },
});

export const tell = operation(telling.tell, {
  name: 'tell',
  summary: "Leave a message for an agent's next tool call",
  examples: [
    'session-guard tell codex "Please commit src/auth first"',
    'session-guard tell all The API is frozen',
  ],
  usageHint: 'Put a message that has dashes in quotes, after --: session-guard tell <agent> -- "<text>"',
  parameters: {
    to: argument('<agent>', text, { description: 'a part of its id, or all' }),
    text: argument('<text...>', text),
  },
  print({ to }) {
    const names = to.map((id) => named(shortName(id))).join(', ');
    return {
      json: { to },
      text: names ? `Left for the next tool call of ${names}.` : 'No other agent is here.',
    };
  },
});

export const enrol = operation(spawning.enrol, { parameters: { name: optional(text) } });

export const environment = operation(spawning.environment, {
  name: 'env',
  summary: "Print the active session's variables as lines for a shell to evaluate",
  examples: ['eval "$(session-guard env)"', 'session-guard env --shell fish | source'],
  fields: {
    shell: option('--shell <name>', 'sh (the default), bash, zsh, fish or powershell', text, SHELLS),
    agent: option(
      '--agent [name]',
      'also record an agent of this name, and mark the shell as its own',
      satisfying<string | true>('a name', (value) => value === true || typeof value === 'string'),
    ),
  },
  async run({ guard, input: { shell, agent } }) {
    // An unknown shell is refused before an agent is recorded.
    exportLines({}, shell);
    const name = agent === true ? undefined : agent;
    const env = agent === undefined ? spawning.environment(guard) : (await spawning.enrol(guard, name)).env;
    return { json: { env }, text: exportLines(env, shell) };
  },
});

command({
  name: 'hook',
  summary: "Answer one hook call: the host's payload on stdin, its answer on stdout",
  examples: ['session-guard hook claude < payload.json'],
  fields: { host: argument('<host>', text) },
  config: 'unchecked',
  async run({ guard, input: { host }, directory }) {
    const names = HOSTS.map(({ name }) => name);
    if (!names.includes(host))
      throw new GuardError('usage', `"${oneLine(host)}" is not a known host. Known: ${names.join(', ')}.`);
    // `-C` gives the workspace to use when the payload names none.
    if (directory !== undefined) Object.assign(guard.env, { SESSION_GUARD_ROOT: guard.workspace.root });
    await (await import('../hook/io.js')).serveHook(host);
    return {};
  },
});
