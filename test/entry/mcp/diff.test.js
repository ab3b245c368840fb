import { expect, test } from 'vitest';
import { definedTools } from '../../../src/entry/define.js';
import '../../../src/entry/operations/commits.js';
import { project } from '../../protect/team.js';

test('diff masks a secret that the command prints, even if the hunk shows only its middle', async () => {
  const { box, join } = project();
  const body = Array.from({ length: 12 }, (_, n) => Buffer.from(`row ${n} `.repeat(8)).toString('base64'));
  const fence = (word) => `-----${word} RSA PRIVATE KEY-----`;
  box.write('fixture.txt', [fence('BEGIN'), ...body, fence('END'), ''].join('\n'));
  box.git('add', 'fixture.txt');
  box.git('commit', '--quiet', '--message=Add a fixture');
  const agent = await join('main');
  await agent.edit('fixture.txt', body[6], body[6].toLowerCase());
  await agent.edit('src/a.ts', 'one', "const password = 'orchid-tundra-41';");

  const printed = (await box.cli(['diff'])).stdout;
  const served = JSON.stringify(await definedTools.get('diff').run(box.guard(), {}));
  expect(served).toContain('+const password = ');
  for (const secret of ['orchid-tundra-41', body[5], body[6].toLowerCase()]) {
    expect(printed).toContain(secret);
    expect(served).not.toContain(secret);
  }
});
