import { expect, test } from 'vitest';
import { ENV, runOffered, withPrivateFiles } from '../kept/support.js';

const recorded = async (box) =>
  (await box.cli(['changes', '--json'])).json.changes.flatMap(({ files }) => files.map(({ path }) => path));

test.for([
  'cp .env env.bak',
  'cat .env > src/env.txt',
  'mv .env saved',
  'cp .env staging && echo DEBUG=1 >> staging',
  "sort .env | tr -d '\\r' | sed 's/^/export /' > vars",
  'cp deploy/prod/.env.live live',
  'cp ~/.aws/credentials x',
  'cat "$HOME"/.aws/cred* > x',
  'cp -r ~/.aws deploy/aws',
  'mv ~/.aws/credentials x',
])('what `%s` makes is not recorded', async (command) => {
  const { box, agent } = await withPrivateFiles();
  box.write('deploy/prod/.env.live', `${ENV}REGION=north\n`);
  box.write(`${box.home}/.aws/credentials`, '[default]\naws_secret_access_key = made-up-for-a-test\n');
  expect((await agent.bash(`${command} && echo done > src/done.txt`)).ran.code).toBe(0);
  expect(await recorded(box)).toEqual(['src/done.txt']);
});

test('a copy of a template that git tracks is recorded', async () => {
  const { box, agent } = await withPrivateFiles();
  await agent.bash('cp .env.example src/env.txt');
  expect(await recorded(box)).toEqual(['src/env.txt']);
});

test('a template that is made from a secret file, without its secret, is recorded', async () => {
  const { box, agent } = await withPrivateFiles();
  await agent.bash("sed 's/orchid-tundra-41/change-me/' .env > env.sample");
  expect(await recorded(box)).toEqual(['env.sample']);
});

test('a secret copy stays out when it is edited, and can be brought back like any secret file', async () => {
  const { box, join, agent } = await withPrivateFiles();
  await agent.bash('mv .env saved');
  await agent.edit('saved', '3000', '4000');
  expect(await recorded(box)).toEqual([]);
  const { after } = await (await join('other')).bash('rm saved');
  await runOffered(box, after.systemMessage);
  expect(box.read('saved')).toBe(ENV.replace('3000', '4000'));
});
