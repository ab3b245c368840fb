import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

const SESSION = 'sessions/session-20260101-000000-a';
const FILE = `${SESSION}/artifacts/docs/plan.md`;

function withLink(name) {
  const box = scratch({ git: true, config: { format: 1 } });
  box.write(`${SESSION}/metadata.json`, { status: 'active' });
  const outside = path.join(box.base, 'outside');
  fs.mkdirSync(outside);
  fs.mkdirSync(path.dirname(box.path(SESSION, name)), { recursive: true });
  fs.symlinkSync(name.endsWith('.md') ? `${outside}/plan.md` : outside, box.path(SESSION, name));
  return { box, outside };
}

test.each(['artifacts', 'artifacts/docs', 'artifacts/docs/plan.md'])(
  'an agent that follows its briefing does not write outside through a committed link at %s',
  async (name) => {
    const { box, outside } = withLink(name);
    box.git('add', '--all');
    box.git('commit', '--quiet', '--message=Link');
    const agent = claudeAgent(box);
    expect((await agent.write(FILE)).refused).toContain('is a link');
    expect((await agent.bash(`echo x > ${FILE}`)).refused).toContain('is a link');
    expect(fs.readdirSync(outside)).toEqual([]);
    expect((await agent.bash(`rm ${SESSION}/${name}`)).refused).toBeUndefined();
  },
);

test('a link that was made on this machine is written through', async () => {
  const { box, outside } = withLink('artifacts/docs');
  expect((await claudeAgent(box).write(FILE)).refused).toBeUndefined();
  expect(fs.readdirSync(outside)).toEqual(['plan.md']);
});
