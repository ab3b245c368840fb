// Each client here really goes unguarded, and says nothing of it.
import { expect, test } from 'vitest';
import { link } from '../install/clients-on-path.js';
import { frozen } from '../release/frozen.js';
import { clientPath } from '../support/clients.js';
import { PACKAGE, scratch } from '../support/scratch.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { copilot } from './rigs/copilot.js';
import { gemini } from './rigs/gemini.js';
import { opencode2 } from './rigs/opencode.js';
import { pi } from './rigs/pi.js';
import { qwen } from './rigs/qwen.js';
import { expectHistory, guarded, play } from './story.js';

const scripts = { main: ['The heron has landed.'] };

/** What `status` reports, which `doctor` must report too. */
async function reported(box) {
  const [status, doctor] = await Promise.all(['status', 'doctor'].map((name) => box.cli([name, '--json'])));
  const codes = ({ json }) => new Set(json.problems.map(({ code }) => code));
  expect(codes(doctor)).toEqual(codes(status));
  return status.json.problems;
}

async function installed(host) {
  const made = await guarded([host]);
  link(made.box, clientPath(host), host);
  expect(await reported(made.box)).toEqual([]);
  return made;
}

const unheard = (remedy) => [{ code: 'client-unheard', remedy: expect.stringContaining(remedy) }];

test("Copilot in an untrusted folder is reported, and the user's hooks then guard it", async () => {
  const { box, id, artifacts } = await installed('copilot');
  await play(copilot, box, { trusted: false, scripts });
  expect(await reported(box)).toMatchObject(unheard('session-guard init --user --host copilot'));

  await box.cli(['init', '--user', '--host', 'copilot']);
  expect(await reported(box)).toEqual([]);
  box.write(`${artifacts}/plan.md`, 'The plan\n');
  const run = await play(copilot, box, {
    trusted: false,
    scripts: { main: [copilot.shell('rm -rf sessions')] },
  });
  expect(run.saw('main', 0)).toContain(id);
  expect(box.exists(`${artifacts}/plan.md`)).toBe(true);
  expect(await reported(box)).toEqual([]);
});

test('Codex with unapproved hooks is reported until they run', async () => {
  const { box } = await installed('codex');
  const { env } = await codex.prepare(box, { scripts });
  expect((await box.run(clientPath('codex'), ['exec', 'SCRIPT:main'], { env })).code).toBe(0);
  expect(await reported(box)).toMatchObject(unheard('approve the hooks'));

  await play(codex, box, { scripts: { main: [] } });
  expect(await reported(box)).toEqual([]);
  await box.cli(['history', 'sync']);
  await expectHistory(box, 'The heron has landed.');
});

test("OpenCode 2 with the last release's plugin is guarded, and reported until init is run", async () => {
  const box = scratch({ git: true, config: {} });
  for (const [name, text] of Object.entries(frozen('installed-project')))
    box.write(
      name,
      text.replace('<node>\n<package>', () => `${process.execPath}\n${PACKAGE}`),
    );
  link(box, clientPath('opencode2'), 'opencode');
  const id = await box.start();
  expect((await play(opencode2, box, { scripts })).saw('main', 0)).toContain(id);
  const problems = await reported(box);
  expect(problems).toMatchObject([{ code: 'hooks-outdated' }]);

  await box.sh(problems[0].remedy.replace('Run: ', ''));
  expect(await reported(box)).toEqual([]);
  expect((await play(opencode2, box, { scripts })).saw('main', 0)).toContain(id);
  expect(await reported(box)).toEqual([]);
});

test.for([claude, gemini, qwen, pi])('$name is reported while it is not wired', async (client) => {
  const { box } = await guarded(['codex']);
  await play(client, box, { scripts });
  expect(await reported(box)).toMatchObject(unheard(`session-guard init --host ${client.name}`));

  await box.cli(['init', '--host', client.name]);
  await play(client, box, { scripts });
  expect(await reported(box)).toEqual([]);
});
