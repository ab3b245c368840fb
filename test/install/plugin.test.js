// The plugin's files are generated here from the wiring that `init` uses. `vitest --update` rewrites them.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commands } from '../../src/hosts/claude/commands.js';
import { subscriptions } from '../../src/hosts/table.js';
import { hookGroups } from '../../src/install/wiring.js';
import { prettyJson } from '../../src/lib/json.js';
import { hostNamed } from '../hosts/payloads.js';
import { PACKAGE } from '../support/scratch.js';

test('the plugin has the hooks that init installs', async () => {
  const claude = hostNamed('claude');
  const groups = hookGroups(claude, 'plugin', subscriptions(claude.hooks, commands.matcher([])));
  const hooks = Object.fromEntries(Object.entries(groups).map(([event, group]) => [event, [group]]));
  await expect(prettyJson({ hooks })).toMatchFileSnapshot(`${PACKAGE}/plugin/hooks.json`);
});

test.for(commands.all())('the plugin has the /$name that init installs', async ({ name, text }) => {
  await expect(text).toMatchFileSnapshot(`${PACKAGE}/plugin/commands/${name}.md`);
});

test("the plugin's manifest agrees with the package's", () => {
  const read = (file) => JSON.parse(fs.readFileSync(`${PACKAGE}/${file}`, 'utf8'));
  const { name, version, description, license } = read('package.json');
  expect(read('.claude-plugin/plugin.json')).toMatchObject({ name, version, description, license });
});
