import type { ForgetReport } from '../../../../forget/erase.js';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine, plural } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { confirm } from '../../prompt.js';
import { io } from '../../streams.js';

interface Options {
  conversation?: string;
  dryRun?: boolean;
  yes?: boolean;
}

export const forgetCommand: CommandSpec<Options> = {
  name: 'forget',
  args: '[text...]',
  summary: 'Remove a text, or a whole conversation, from all that the guard keeps',
  examples: [
    'session-guard history forget - < leaked-key.txt',
    'session-guard history forget --conversation 7d3f21',
  ],
  options: [
    { flags: '--conversation <id>', description: "forget this conversation and its subagents'" },
    { flags: '--dry-run', description: 'show the counts, and change nothing' },
    { flags: '-y, --yes', description: 'do not ask; a script needs this' },
  ],
  async run({ guard, args, options: { conversation, dryRun, yes }, interactive }) {
    const { forget } = await import('../../../../forget/operations.js');
    const given = args.length > 0 ? args.join(' ') : undefined;
    const text = given === '-' ? await readInput() : given;
    // Once stdin has been read to its end, no answer can come from it.
    const approve = yes ? undefined : interactive && given !== '-' ? askToForget : requireYes;
    const report = await forget(guard, { text, conversation }, { dryRun, approve });
    return { json: report, text: describe(report) };
  },
};

async function readInput(): Promise<string> {
  const { buffer } = await import('node:stream/consumers');
  const { decodeText } = await import('../../../../lib/encoding.js');
  return decodeText(await buffer(io().stdin));
}

function askToForget(found: ForgetReport): Promise<boolean> {
  io().stderr.write(`${describe(found)}\n`);
  return confirm('Forget it? This cannot be undone.');
}

function requireYes(found: ForgetReport): never {
  throw new GuardError(
    'usage',
    `${counts(found)}\nNothing was changed, since there is no terminal to ask on.`,
    {
      hints: ['To go ahead, add --yes.'],
      facts: { ...found },
    },
  );
}

function counts({ dryRun, messages, conversations, prompts, backups, documents }: ForgetReport): string {
  const places = [
    `${plural(messages, 'message')} of ${plural(conversations.length, 'conversation')}`,
    plural(prompts, 'recorded prompt'),
    plural(backups.length, 'backup'),
    plural(documents.length, 'other file'),
  ];
  return `${dryRun ? 'Would forget' : 'Forgot'} it in: ${places.join(', ')}.`;
}

function describe(report: ForgetReport): string {
  const { files, sessionIds, recordedVersions, transcripts, git, sinks, unreadable } = report.remaining;
  const list = (heading: string, items: string[]): string[] =>
    items.length > 0 ? [heading, ...items.map((item) => `  ${oneLine(item, 500)}`)] : [];
  return [
    counts(report),
    ...list('Your own files hold it:', files),
    ...list("These sessions' ids spell it:", sessionIds),
    ...list(
      'Recorded versions of these hold it. Drop them with: session-guard changes --forget <path>',
      recordedVersions,
    ),
    ...list("The clients' transcripts:", transcripts),
    ...list('Git tracks these, so its history may hold it:', git),
    ...list('Sinks that were sent the conversation:', sinks),
    ...list('Backups that could not be read:', unreadable),
    "The guard cannot clean the clients' own transcripts, git's history or a sink. Replace any key that was in it.",
  ].join('\n');
}
