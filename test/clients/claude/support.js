import { expect } from 'vitest';
import { clientPath } from '../../support/clients.js';
import { scratch } from '../../support/scratch.js';
import { claude, PERMISSIVE } from '../rigs/claude.js';
import { screenOf } from '../rigs/screen.js';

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

/** The interactive client, and a person at its keyboard. */
export async function interactive(box, scripts, args = []) {
  const model = await claude.prepare(box, { scripts });
  const person = screenOf(box, [clientPath('claude'), ...PERMISSIVE, ...args], {
    env: model.env,
    columns: 200,
    rows: 120,
    // Earlier prompts stay on the screen behind the same mark.
    inputOf: (shown) => [shown.split('❯').at(-1).trimStart().split('\n')[0]],
  });
  // A line typed during a turn is queued.
  const idle = () =>
    person.until((shown) => shown.includes('accept edits on') && !shown.includes('esc to interrupt'));
  return {
    ...model,
    ...person,
    types: (line) => idle().then(() => person.submits(line)),
    quits: () => idle().then(() => person.quitsWith('/exit')),
  };
}
