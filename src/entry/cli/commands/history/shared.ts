import type { SyncReport } from '../../../../history/sync.js';
import { asGuardError } from '../../../../lib/errors.js';
import type { JsonObject } from '../../../../lib/json.js';
import { plural, printable } from '../../../../lib/text.js';
import type { OptionSpec, Outcome } from '../../command.js';
import { io } from '../../streams.js';

const WRITE_CHARACTERS = 64 * 1024;

export const SESSION_OPTION: OptionSpec = {
  flags: '--session <id>',
  description: 'only what this session holds',
};
export const RAW_OPTION: OptionSpec = { flags: '--raw', description: 'leave secrets unmasked' };

export function jsonText(value: unknown): string {
  return printable(JSON.stringify(value));
}

/** Prints as fast as the reader reads, so that output of any size takes little memory. */
export async function printAll(pieces: Iterable<string>): Promise<void> {
  let held = '';
  const flush = (): Promise<unknown> => {
    const text = held;
    held = '';
    return new Promise((resume) => io().stdout.write(text, resume));
  };
  try {
    for (const piece of pieces) {
      held += piece;
      if (held.length >= WRITE_CHARACTERS) await flush();
    }
  } finally {
    if (held) await flush();
  }
}

/** One JSON document, streamed. `ok` comes last, so that a failure half-way still leaves it well formed. */
export async function printJsonList(key: string, items: Iterable<unknown>): Promise<Outcome> {
  let exitCode = 0;
  function* pieces(): Generator<string> {
    let count = 0;
    let ending: JsonObject = { ok: true };
    yield `{"${key}":[`;
    try {
      for (const item of items) yield (count++ > 0 ? ',' : '') + jsonText(item);
    } catch (thrown) {
      const { code, message, hints, exitCode: failure } = asGuardError(thrown);
      [ending, exitCode] = [{ ok: false, error: { code, message, hints } }, failure];
    }
    yield `],${jsonText({ count, ...ending }).slice(1)}\n`;
  }
  await printAll(pieces());
  return { exitCode };
}

export function syncText({ files, added, conversations }: SyncReport): string {
  const gain =
    added > 0
      ? `${plural(added, 'new message')} in ${plural(conversations.length, 'conversation')}`
      : 'nothing new';
  return `Read ${plural(files, 'file')}: ${gain}.`;
}

/** Runs a command that goes on until it is told to stop. Ctrl-C gives 130, and SIGTERM a clean end. */
export async function untilStopped(run: (signal: AbortSignal) => Promise<void>): Promise<Outcome> {
  const stopping = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopping.abort(name));
  await run(stopping.signal);
  return { exitCode: stopping.signal.reason === 'SIGINT' ? 130 : 0 };
}
