import { shortName } from '../../../../agents/identity.js';
import type { ChangesOptions, ListedChange } from '../../../../changes/queries.js';
import { changesJson, forgetChangesJson } from '../../../../changes/results.js';
import type { ForgottenFiles } from '../../../../changes/upkeep.js';
import { GuardError } from '../../../../lib/errors.js';
import { named, plural, printable, quoted } from '../../../../lib/text.js';
import type { Call, CommandSpec, Outcome } from '../../command.js';
import { localTime } from '../../format.js';
import { paint } from '../../output.js';
import { confirm } from '../../prompt.js';
import { io } from '../../streams.js';
import { printAll, RAW_OPTION } from '../history/shared.js';

type Options = Omit<ChangesOptions, 'paths' | 'last'> & { forget?: boolean; dryRun?: boolean; yes?: boolean };

/** Two weeks can hold a hundred thousand changes, which would flood a terminal or a model. */
const MOST_SHOWN = 500;

export const changesCommand: CommandSpec<Options> = {
  name: 'changes',
  args: '[path...]',
  summary: 'List what each tool call changed, and whose call it was',
  examples: [
    'session-guard changes --since 2h',
    'session-guard changes --diff src/auth',
    'session-guard changes --forget notes/keys.txt',
  ],
  options: [
    {
      flags: '--agent <agent>',
      description: "only this agent's and its subagents'; part of its id is enough",
    },
    { flags: '--session <id>', description: 'only those made in this session' },
    { flags: '--since <when>', description: 'only since a date, or a duration ago such as 2h' },
    { flags: '--diff', description: 'show the lines that changed' },
    RAW_OPTION,
    { flags: '--forget', description: 'drop every recorded version of these paths, for good' },
    { flags: '--dry-run', description: 'with --forget: count, and drop nothing' },
    { flags: '-y, --yes', description: 'with --forget: do not ask' },
  ],
  async run(call) {
    const { guard, args, options } = call;
    const stray = (
      options.forget ? (['agent', 'session', 'since', 'diff'] as const) : (['dryRun', 'yes'] as const)
    ).find((key) => options[key] !== undefined);
    if (stray)
      throw new GuardError(
        'usage',
        `--${stray === 'dryRun' ? 'dry-run' : stray} ${options.forget ? 'does not go with' : 'needs'} --forget.`,
      );
    if (options.forget) return forget(call);
    const last = options.json || options.since ? undefined : MOST_SHOWN + 1;
    const changes = (await import('../../../../changes/queries.js')).changes(guard, {
      ...options,
      paths: args,
      last,
    });
    if (options.json) return { json: changesJson(changes) };
    const isCut = changes.length === last;
    await printAll(blocks(isCut ? changes.slice(1) : changes));
    if (isCut) return { text: `These are the latest ${MOST_SHOWN}. For earlier ones, add --since.` };
    return { text: changes.length === 0 ? 'No recorded change matches.' : undefined };
  },
};

function* blocks(changes: ListedChange[]): Generator<string> {
  const prompts = new Map<string | null, string>([[null, '']]);
  for (const change of changes) {
    const { id, at, tool, prompt, worktree, byGit, files } = change;
    if (!prompts.has(prompt))
      prompts.set(prompt, `  ${paint('dim', `asked: ${quoted(prompt ?? '', 100)}`)}\n`);
    const how = [tool && named(tool), byGit && 'brought by git', worktree && `in ${named(worktree)}`].filter(
      Boolean,
    );
    yield `${[paint('yellow', named(id)), localTime(at), paint('bold', authorOf(change)), ...how].join('  ')}\n${prompts.get(prompt)}`;
    for (const { kind, path, diff = '' } of files)
      yield `  ${kind.padEnd(8)} ${named(path)}\n${coloured(diff)}`;
  }
}

function authorOf({ agent, certainty, candidates, tool }: ListedChange): string {
  if (agent) return named(shortName(agent)) + (certainty === 'observed' ? ' (likely)' : '');
  if (certainty === 'shared') return `one of ${candidates.map((id) => named(shortName(id))).join(', ')}`;
  return tool ? 'a person or script' : 'outside any call';
}

const COLOURS = { '+': 'green', '-': 'red', '@': 'cyan', ' ': undefined } as const;

function coloured(diff: string): string {
  return diff.replace(/([^\n]*)\n/g, (_, raw: string) => {
    const [line, mark] = [printable(raw.replace(/\r$/, '')), raw.charAt(0)];
    const colour = mark in COLOURS ? COLOURS[mark as keyof typeof COLOURS] : 'dim';
    return `    ${colour ? paint(colour, line) : line}\n`;
  });
}

async function forget({
  guard,
  args,
  options: { dryRun = false, yes },
  interactive,
}: Call<Options>): Promise<Outcome> {
  const { forgetChanges } = await import('../../../../changes/operations.js');
  const approve = (found: ForgottenFiles): Promise<boolean> => {
    io().stderr.write(`${forgottenText('This drops', found)}\n`);
    return confirm('No undo can bring them back. Drop them?');
  };
  const found = await forgetChanges(guard, args, { dryRun, yes, approve: interactive ? approve : undefined });
  return {
    json: forgetChangesJson(found, dryRun),
    text: forgottenText(dryRun ? 'Would drop' : 'Dropped', found),
  };
}

function forgottenText(verb: string, { paths, changes, versions, alsoIn }: ForgottenFiles): string {
  const list = (names: string[]): string[] => names.map((name) => `  ${named(name)}`);
  return [
    `${verb} ${plural(versions, 'recorded version')}, from ${plural(changes, 'change')}, of:`,
    ...list(paths),
    ...(alsoIn.length > 0 ? ['The same bytes stay recorded for:', ...list(alsoIn)] : []),
    "The files themselves and git's history are not touched. Ignore a file to keep its next version out too.",
  ].join('\n');
}
