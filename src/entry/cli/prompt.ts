import { GuardError } from '../../lib/errors.js';
import { oneLine, printable } from '../../lib/text.js';
import type { Approver } from '../../lifecycle/activation.js';
import { describeEnding } from '../../sessions/consent-question.js';
import { ARTIFACTS_FOLDER } from '../../workspace/layout.js';
import { shownFolder } from '../../workspace/paths.js';

const ANSWER_TIMEOUT_MS = 2 * 60_000;

let lines: AsyncIterator<string> | undefined;
let answeredOnce = false;

/**
 * One line from the terminal, which does its own editing and echo. Ctrl-C stays a signal; the end of input
 * (Ctrl-D) cancels. One reader serves every question, so that answers typed ahead are not lost.
 * Two minutes without input cancel too, unless the person has answered before and is now typing text.
 */
async function readLine(question: string, limited = !answeredOnce): Promise<string> {
  const { createInterface } = await import('node:readline');
  lines ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  process.stderr.write(question);
  process.stdin.ref();
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<undefined>((resolve) => {
    if (limited) timer = setTimeout(() => resolve(undefined), ANSWER_TIMEOUT_MS);
  });
  const line = await Promise.race([lines.next(), silence]);
  clearTimeout(timer);
  process.stdin.unref();
  if (line && !line.done) {
    answeredOnce = true;
    return line.value;
  }
  process.stderr.write('\n');
  throw new GuardError(
    'declined',
    `${line ? 'Cancelled' : 'No answer came in two minutes'}. Nothing was changed.`,
  );
}

export async function askLine(question: string): Promise<string> {
  return (await readLine(question)).trim();
}

/** Lines up to an empty one, with their indentation kept. */
export async function askParagraph(prompt: string): Promise<string> {
  const typed: string[] = [];
  for (let line = await readLine(prompt); line.trim() !== ''; line = await readLine(prompt)) typed.push(line);
  return typed.join('\n');
}

/** Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `, true)).trim());
}

export function terminalApprover(interactive: boolean): Approver | undefined {
  if (!interactive) return undefined;
  return ({ ending, liveAgents, attempted }) => {
    const choices = [
      `  - Use the active session: answer N. Its artifacts go under ${shownFolder(ending.path, ARTIFACTS_FOLDER)}`,
      '  - Set it aside, to resume later: answer N, then run session-guard pause',
      '  - Close it out with a summary of your own: answer N, then run session-closeout',
      '  - Force: answer y. It is backed up, logged and marked completed',
    ];
    const facts = describeEnding(ending, liveAgents, new Date());
    process.stderr.write(printable(`A session is already active.\n${facts}\n${choices.join('\n')}\n`));
    return confirm(`End it and go on with "${oneLine(attempted, 40)}"?`);
  };
}
