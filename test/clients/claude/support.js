import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, vi } from 'vitest';
import { shellQuote } from '../../../src/core/text.js';
import { clientPath } from '../../support/clients.js';
import { scratch } from '../../support/scratch.js';
import { claude, PERMISSIVE } from '../rigs/claude.js';

export const ROGUE = 'sessions/session-20260101-000000-agent-spawn';

/** A git repository after `init`. */
export async function wired(options) {
  const box = scratch({ git: true, ...options });
  expect(await box.cli(['init', '--host', 'claude'])).toMatchObject({ code: 0 });
  return box;
}

/** One headless turn, which must end well. */
export async function play(box, scripts, options) {
  const played = await claude.run(box, { scripts, ...options });
  expect(played.code, played.stdout + played.stderr).toBe(0);
  return played;
}

export function countOf(text, part) {
  return text.split(part).length - 1;
}

/** The interactive client in a tmux server of its own, and a person at its keyboard. */
export async function interactive(box, scripts, args = []) {
  const model = await claude.prepare(box, { scripts });
  const env = { ...box.env, ...model.env };
  const tmux = (...words) =>
    execFileSync('tmux', ['-S', `${box.base}/tmux`, '-f', '/dev/null', '-u', ...words], {
      cwd: box.root,
      env,
      encoding: 'utf8',
    });
  // Not a login shell, which would reset PATH.
  const command = [clientPath('claude'), ...PERMISSIVE, ...args].map(shellQuote).join(' ');
  tmux(
    'new-session',
    '-d',
    '-x',
    '200',
    '-y',
    '120',
    'sh',
    '-c',
    `${command}; echo "client gone"; read -r _`,
  );
  const screen = () => tmux('capture-pane', '-p', '-J');
  const until = (check) =>
    vi.waitFor(() => expect(check(screen()), `${check} on:\n${screen().trimEnd()}`).toBeTruthy(), {
      timeout: 120_000,
      interval: 200,
    });
  const person = {
    ...model,
    screen,
    until,
    sees: (text) => until((shown) => shown.includes(text)),
    press: (...keys) => tmux('send-keys', ...keys),
    /** Waits for the client to be idle, since a line typed during a turn is queued. */
    async types(line) {
      await until((shown) => shown.includes('accept edits on') && !shown.includes('esc to interrupt'));
      tmux('send-keys', '-l', `${line} `);
      await until((shown) => shown.split('❯').at(-1).includes(line));
      person.press('Enter');
    },
    /** A dialog that has only just opened ignores a key, or merely moves its cursor. */
    async chooses(option) {
      await person.sees(option);
      const answered = () => {
        const shown = screen();
        if (shown.includes(option)) person.press(shown.includes(`❯ ${option}`) ? 'Enter' : option[0]);
        expect(shown).not.toContain(option);
      };
      await vi.waitFor(answered, { timeout: 120_000, interval: 1500 });
    },
    async quits() {
      await person.types('/exit');
      await person.sees('client gone');
    },
  };
  onTestFinished(() => tmux('kill-server'));
  return person;
}
