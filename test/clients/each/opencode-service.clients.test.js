// Without `--standalone`, OpenCode 2 holds every conversation in one background service, which outlives its launch.
import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { clientPath } from '../../support/clients.js';
import { opencode2 as client } from '../rigs/opencode.js';
import { authorOf, expectHistory, guarded, ROGUE } from '../story.js';

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

test("OpenCode 2's service guards each conversation as its own, whoever launched the service", async () => {
  const { box, id, artifacts } = await guarded(['opencode'], { user: true });
  const claimAndWrite = (folder) => [
    client.shell(`session-guard claim "${folder}/**"`),
    client.write(`${folder}/app.js`, 'export {};\n'),
  ];
  const scripts = {
    first: claimAndWrite('first'),
    main: [
      ...claimAndWrite('second'),
      client.write(`${ROGUE}/artifacts/plan.md`, 'The plan\n'),
      client.shell(`rm -r sessions/${id}`),
      ...client.delegate('SCRIPT:sub'),
      'The heron has landed.',
    ],
    sub: [client.write('FINDINGS.md', 'Found it\n')],
    elsewhere: ['The stork has left.'],
  };
  const model = await client.prepare(box, { scripts });
  const program = clientPath('opencode2');
  async function run(words, cwd = '.') {
    const env = { PWD: box.path(cwd), ...model.env };
    const { code, stderr } = await box.run(words[0], words.slice(1), { cwd, env });
    expect(code, stderr).toBe(0);
  }
  // The usual port may belong to the developer's own service.
  await run([program, 'service', 'set', 'port', await freePort()]);
  onTestFinished(() => run([program, 'service', 'stop']), 60_000);

  await run(['session-guard', 'exec', '--', program, 'run', '--auto', 'SCRIPT:first']);
  await run([program, 'run', '--auto', 'SCRIPT:main']);
  box.write('../other/.keep', '');
  await run([program, 'run', '--auto', 'SCRIPT:elsewhere'], '../other');

  const authors = ['first', 'second'].map((folder) => authorOf(box, id, `${folder}/app.js`));
  expect(box.events(id, 'claimed').map(({ agent }) => agent)).toEqual(authors);
  expect(new Set(authors).size).toBe(2);
  expect(model.saw('main', 0)).toContain(id);
  expect(model.saw('elsewhere', 0)).not.toContain(id);
  expect(box.read(`${artifacts}/plan.md`)).toBe('The plan\n');
  expect(box.read(`${artifacts}/docs/FINDINGS.md`)).toBe('Found it\n');
  expect(box.events(id, 'refused')).toMatchObject([{ reason: 'remove-session', agent: authors[1] }]);
  await expectHistory(box, 'The heron has landed.');
  expect((await box.cli(['history', 'export'])).stdout).not.toContain('The stork has left.');
});
