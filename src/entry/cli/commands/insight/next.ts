import path from 'node:path';
import type { Guard } from '../../../../agents/guard.js';
import type { NextChoices, Promotion } from '../../../../handoff/plan.js';
import { nextJson } from '../../../../handoff/results.js';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine, plural, shellQuote } from '../../../../lib/text.js';
import { readText, statOf } from '../../../../workspace/files.js';
import { activationOutcome } from '../../activation-outcome.js';
import type { CommandSpec } from '../../command.js';

const MOST_NOTE_BYTES = 1024 * 1024;

interface Flags {
  note?: string;
  noteFile?: string;
  promote?: string[];
  carry?: string[];
}

export const nextCommand: CommandSpec<Flags> = {
  name: 'next',
  args: '[topic...]',
  summary: 'Close out the active session and start its successor, with a handoff',
  examples: [
    'session-guard next',
    'session-guard next ship it --note "Only the docs are left" --carry notes/plan.md',
  ],
  options: [
    { flags: '--note <text>', description: "the handoff note for the next session's agents" },
    { flags: '--note-file <file>', description: 'read the note from this file' },
    {
      flags: '--promote <artifact>',
      description: 'copy this artifact into the project; add =<dest> to say where',
      repeatable: true,
    },
    {
      flags: '--carry <artifact>',
      description: 'copy this artifact, or folder of them, into the next session',
      repeatable: true,
    },
  ],
  async run({ guard, args, options, interactive }) {
    const topic = args.length > 0 ? args.join(' ') : undefined;
    const given: NextChoices = {
      note: noteOf(guard, options),
      promote: options.promote?.map(promotionOf),
      carry: options.carry,
    };
    const { runWizard } = await import('./next-wizard.js');
    const transition = await runWizard(guard, topic, given, interactive);
    const { promoted, unpromoted, carried } = transition;
    const { text } = activationOutcome('Started', transition);
    const lines = [
      text,
      ...promoted.map(({ to }) => `Promoted ${oneLine(to, 500)}`),
      ...(carried.length > 0 ? [`Carried over ${plural(carried.length, 'artifact')}`] : []),
    ];
    for (const { from, to, reason } of unpromoted) {
      const retry = `session-guard promote ${shellQuote(from)} ${shellQuote(to)}`;
      guard.notify({ kind: 'warning', message: `Not promoted: ${reason}\nTo try again: ${retry}` });
    }
    const exitCode = unpromoted.length > 0 ? 1 : 0;
    return { json: nextJson(transition), text: lines.join('\n'), exitCode };
  },
};

function noteOf({ cwd }: Guard, { note, noteFile }: Flags): string | undefined {
  if (noteFile === undefined) return note;
  if (note !== undefined) throw new GuardError('usage', 'Give --note or --note-file, not both.');
  const file = path.resolve(cwd, noteFile);
  if (statOf(file)?.isFile()) return readText(file, MOST_NOTE_BYTES);
  throw new GuardError('usage', `--note-file names ${file}, which is not a file.`);
}

function promotionOf(flag: string): Promotion {
  const [, artifact = flag, destination] = /^(.+)=([^=]*)$/s.exec(flag) ?? [];
  return { artifact, destination: destination || undefined };
}
