import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ENV, runOffered } from '../kept/support.js';
import { clientPath } from '../support/clients.js';
import { interactive } from './claude/support.js';
import { claude } from './rigs/claude.js';
import { codexInCodeMode as codex } from './rigs/codex.js';
import { copilot } from './rigs/copilot.js';
import { screenOf } from './rigs/screen.js';
import { guarded } from './story.js';

const OFFER = /session-guard undo --change \w+/g;

async function atClaude(box, main) {
  const person = await interactive(box, { main });
  await person.types('SCRIPT:main');
  return person;
}

async function atCodex(box, main) {
  const model = await codex.prepare(box, { scripts: { main } });
  const command = ['env', '-u', 'TMUX', '-u', 'TMUX_PANE', clientPath('codex'), '--no-daemon'];
  const person = screenOf(box, command, { env: model.env, columns: 200, rows: 120 });
  await person.sees('Hooks need review');
  await person.chooses('2. Trust all');
  await person.sees('OpenAI Codex');
  await person.submits('SCRIPT:main', () => model.requests.length > 0);
  return { ...model, ...person, quits: () => person.quitsWith('/quit') };
}

async function atCopilot(box, main) {
  const model = await copilot.prepare(box, { scripts: { main } });
  const command = ['env', '-u', 'TMUX', '-u', 'TMUX_PANE', clientPath('copilot'), '--allow-all-tools'];
  const person = screenOf(box, [...command, '-i', 'SCRIPT:main'], {
    env: model.env,
    columns: 200,
    rows: 120,
  });
  return { ...model, ...person, quits: () => person.quitsWith('/exit') };
}

test.for([
  { ...claude, converse: atClaude },
  { ...codex, converse: atCodex },
  { ...copilot, converse: atCopilot },
])(
  '$name overwrites .env and removes a database, and the commands on the screen bring both back',
  async (client) => {
    const { box } = await guarded([client.name]);
    const database = randomBytes(100_000);
    box.write('.gitignore', '.env\n*.sqlite\n');
    box.write('.env.example', 'DATABASE_URL=\n');
    box.write('.env', ENV);
    box.write('dev.sqlite', database);
    const main = [client.shell('cp .env.example .env'), client.shell('rm dev.sqlite'), 'Started afresh.'];
    const person = await client.converse(box, main);
    await person.sees('Started afresh.');
    expect([box.read('.env'), box.exists('dev.sqlite')]).toEqual(['DATABASE_URL=\n', false]);

    const offered = new Set(person.saw('main', 2).match(OFFER));
    expect(offered.size).toBe(2);
    await person.sees(...offered);
    await person.quits();
    for (const command of offered) expect((await runOffered(box, command)).code).toBe(0);
    expect(box.read('.env')).toBe(ENV);
    expect(fs.readFileSync(box.path('dev.sqlite')).equals(database)).toBe(true);
  },
);
