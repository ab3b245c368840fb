import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

const GONE = 'client gone';
/** Only ends a hang. */
const PATIENCE_MS = 180_000;
/** How long keys get to show their effect before they are sent again. */
const RESEND_MS = 3000;
const POLL_MS = 200;
/** What the clients draw before their input, and before the selected option of a dialog. */
const MARK = /^[\s│]*[❯›>*┃]\s+/;

const markedLines = (shown) =>
  shown.split('\n').flatMap((line) => (MARK.test(line) ? line.replace(MARK, '') : []));

/**
 * Starts an interactive client in a tmux server of its own, and gives a person at its keyboard.
 *
 * The clients drop keys that come as a screen opens, and take an Enter that comes with other keys for part of a
 * paste. So each action names the effect that it must have, and is repeated until it has had it.
 * `inputOf(shown)` gives the lines of the screen that may be the client's input.
 */
export function screenOf(box, command, { env, columns = 130, rows = 50, inputOf = markedLines }) {
  const tmux = (...words) =>
    execFileSync('tmux', ['-S', `${box.base}/tmux`, '-f', '/dev/null', '-u', ...words], {
      cwd: box.root,
      env: { ...box.env, ...env },
      encoding: 'utf8',
    });
  // Not a login shell, which would reset PATH. The last screen stays up after the client has ended.
  const launch = ['sh', '-c', `"$@"; echo "${GONE}"; exec cat >/dev/null`, 'sh', ...command];
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, ...launch);
  onTestFinished(() => tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-J');
  const press = (...keys) => tmux('send-keys', ...keys);

  async function until(check, act, wanted = check) {
    const deadline = Date.now() + PATIENCE_MS;
    for (let nextAct = 0, shown = screen(); !check(shown); shown = screen()) {
      if (Date.now() > deadline) throw new Error(`Waited in vain for: ${wanted}\n${shown.trimEnd()}`);
      if (act && Date.now() >= nextAct) {
        await act(shown);
        nextAct = Date.now() + RESEND_MS;
      }
      await sleep(POLL_MS);
    }
  }

  const sees = (...texts) => until((shown) => texts.every((text) => shown.includes(text)), undefined, texts);
  const holds = (shown, line) =>
    inputOf(shown).some((input) => input.startsWith(line) && !input.includes(line, 1));

  /** Types a line in place of whatever is in the input, and presses Enter until `taken(shown)`. */
  async function submits(line, taken = (shown) => !holds(shown, line)) {
    const retype = async () => {
      press('C-u');
      await sleep(POLL_MS);
      // The space closes the list of completions, where Enter would pick one.
      press('-l', `${line} `);
    };
    await until((shown) => holds(shown, line), retype);
    await until(taken, () => press('Enter'));
  }

  return {
    screen,
    press,
    until,
    sees,
    submits,
    /** Picks an option such as `2. No`. Its number selects it, and in some dialogs also confirms it. */
    async chooses(option) {
      await sees(option);
      const isSelected = (shown) => markedLines(shown).some((line) => line.startsWith(option));
      await until(
        (shown) => !shown.includes(option),
        (shown) => press(isSelected(shown) ? 'Enter' : option[0]),
      );
    },
    quitsWith: (line) => submits(line, (shown) => shown.includes(GONE)),
  };
}
