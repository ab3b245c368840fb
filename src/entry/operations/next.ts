import path from 'node:path';
import * as z from 'zod/mini';
import { next as handOff } from '../../handoff/next.js';
import type { Promotion } from '../../handoff/plan.js';
import { GuardError } from '../../lib/errors.js';
import { oneLine, plural, shellQuote } from '../../lib/text.js';
import { readText, statOf } from '../../workspace/files.js';
import { runWizard } from '../cli/next-wizard.js';
import { activationOutcome } from '../cli/views/activation.js';
import { operation } from '../define.js';
import { argument, callback, listOf, object, option, optional, text, textOrNull, texts } from '../fields.js';

const MAX_NOTE_BYTES = 1024 * 1024;

const promotion = z.object({ artifact: text, destination: textOrNull }, 'must be an object');

export const next = operation(handOff, {
  name: 'next',
  summary: 'Close out the active session and start its successor, with a handoff',
  examples: [
    'session-guard next',
    'session-guard next ship it --note "Only the docs are left" --carry notes/plan.md',
  ],
  parameters: { topic: text },
  options: {
    note: option('--note <text>', "the handoff note for the next session's agents"),
    promote: optional(listOf(promotion)),
    carry: option(
      '--carry <artifact>',
      'copy this artifact, or folder of them, into the next session',
      texts,
    ),
    approve: callback,
    shown: z.nullish(object),
  },
  fields: {
    topic: argument('[topic...]', text),
    promote: option(
      '--promote <artifact>',
      'copy this artifact into the project; add =<dest> to say where',
      texts,
    ),
    noteFile: option('--note-file <file>', 'read the note from this file'),
  },
  async run({ guard, input: { topic, note, noteFile, promote, carry }, prompt }) {
    if (note !== undefined && noteFile !== undefined)
      throw new GuardError('usage', 'Give --note or --note-file, not both.');
    const given = {
      note: noteFile === undefined ? note : readNote(path.resolve(guard.cwd, noteFile)),
      promote: promote?.map(parsePromotion),
      carry,
    };
    const transition = await runWizard(guard, topic, given, prompt);
    const { promoted, unpromoted, carried } = transition;
    const started = activationOutcome('Started', transition);
    const lines = [
      started.text,
      ...promoted.map(({ to }) => `Promoted ${oneLine(to, 500)}`),
      ...(carried.length > 0 ? [`Carried over ${plural(carried.length, 'artifact')}`] : []),
    ];
    for (const { from, to, reason } of unpromoted) {
      const retry = `session-guard promote ${shellQuote(from)} ${shellQuote(to)}`;
      guard.notify({ kind: 'warning', message: `Not promoted: ${reason}\nTo try again: ${retry}` });
    }
    return {
      json: { ...started.json, promoted, carried },
      text: lines.join('\n'),
      exitCode: unpromoted.length > 0 ? 1 : 0,
    };
  },
});

function readNote(file: string): string | undefined {
  if (statOf(file)?.isFile()) return readText(file, MAX_NOTE_BYTES);
  throw new GuardError('usage', `--note-file names ${file}, which is not a file.`);
}

function parsePromotion(value: string): Promotion {
  const [, artifact = value, destination] = /^(.+)=([^=]*)$/s.exec(value) ?? [];
  return { artifact, destination: destination || undefined };
}
