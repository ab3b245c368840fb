import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claim, explain, explainShell, init } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const refusalOf = async (agent, command) =>
  (await agent.before('Bash', { command })).permissionDecisionReason;

test("a subagent removes its own artifacts, and not everyone's", async () => {
  const box = scratch();
  const artifacts = `sessions/${await box.start()}/artifacts`;
  const [main, sub] = [claudeAgent(box), claudeAgent(box, { id: 'sub' })];
  await main.write(`${artifacts}/notes/plan/a.md`);
  await sub.write(`${artifacts}/notes/mine/b.md`);
  box.write(`${artifacts}/code/by-hand.js`, '');
  for (const line of [
    'rm -rf @',
    'rm -rf @/*',
    'rm -r @/code',
    'mv @/notes/plan x',
    'find @ -name "*.md" -delete',
  ]) {
    expect(await refusalOf(sub, line.replace('@', artifacts)), line).toContain("other agents' work");
  }
  expect(await refusalOf(sub, `rm -rf ${artifacts}/notes/mine`)).toBeUndefined();
  await sub.event('SubagentStop');
  expect(await refusalOf(main, `rm -rf ${artifacts}/notes`)).toBeUndefined();
});

test('find by age passes over young logs of a finished session, and is refused for old ones', async () => {
  const box = scratch();
  box.write('sessions/session-20250101-000000-old/metadata.json', { status: 'completed' });
  const log = box.write('sessions/session-20250101-000000-old/artifacts/tests/run.log', 'x');
  await box.start();
  const decision = async (line) => (await explainShell(box.guard(), line)).decision;
  const byAge = "find . -mtime +30 -name '*.log' -delete";
  expect(await decision(byAge)).toBe('pass');
  expect(await decision("find . -name '*.log' -mmin +60 | xargs rm")).toBe('pass');
  expect(await decision("find . ! -mtime +30 -name '*.log' -delete")).toBe('refuse');
  fs.utimesSync(log, 0, 0);
  expect(await decision(byAge)).toBe('refuse');
});

test('an edit of the settings whose old text is absent is left to fail in the host', async () => {
  const box = scratch();
  await init(box.guard(), { hosts: ['claude'] });
  const edit = (old_string) =>
    claudeAgent(box).before('Edit', {
      file_path: box.path('.claude/settings.json'),
      old_string,
      new_string: '',
    });
  expect(await edit('"model": "opus",\n  "hooks": {')).toEqual({});
  expect((await edit('\u201cPreToolUse\u201d')).permissionDecision).toBe('deny');
});

describe('a pattern with brackets or parentheses', () => {
  async function claimed(glob) {
    const box = scratch();
    await box.start();
    await claim(box.guard(), [glob]);
    return box;
  }

  test.each([
    ['app/(auth)/**', 'app/(auth)/login/page.tsx', 'app/auth/page.tsx'],
    ['app/(auth)', 'app/(auth)/page.tsx', 'app/auth/page.tsx'],
    ['app/(a|b)/*.ts', 'app/(a|b)/x.ts', 'app/a/x.ts'],
    ['app/[...slug]/**', 'app/[...slug]/page.tsx', 'app/slug/page.tsx'],
    ['app/[[...slug]]/*.tsx', 'app/[[...slug]]/page.tsx', 'app/slug/page.tsx'],
    ['app/(shop)/[id]/**', 'app/(shop)/[id]/page.tsx', 'app/shop/i/page.tsx'],
    ['app/@modal/(.)photo/*', 'app/@modal/(.)photo/page.tsx', 'app/@modal/photo/page.tsx'],
    ['src/[ab].ts', 'src/a.ts', 'src/c.ts'],
  ])('%s covers %s and not %s', async (glob, inside, outside) => {
    const box = await claimed(glob);
    const agent = claudeAgent(box);
    expect((await agent.write(inside)).refused).toContain('is claimed');
    expect((await agent.write(outside)).refused).toBeUndefined();
    const rival = box.guard({ env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'main' } });
    await expect(claim(rival, [inside])).rejects.toMatchObject({ code: 'conflict' });
    await claim(rival, [outside]);

    const keeping = scratch({ config: { routing: 'strict', keep: [glob] } });
    await keeping.start();
    expect([inside, outside].map((file) => explain(keeping.guard(), file).decision)).toEqual([
      'pass',
      'redirect',
    ]);
  });

  test('a file is not taken for a folder above the claim', async () => {
    const box = await claimed('packages/*/src/**');
    box.write('packages/README.md', '');
    expect(await refusalOf(claudeAgent(box), 'rm packages/README.md')).toBeUndefined();
  });

  test.each([
    ['src/auth/**', 'src', 'lib'],
    ['src/auth/token.ts', 'src/auth', 'src/other'],
    ['packages/*/src/**', 'packages/a', 'docs'],
    ['{src,lib}/auth/**', 'lib', 'docs'],
    ['app/(auth)/login/**', 'app/(auth)', 'app/auth'],
  ])('a claim on %s stops the removal of %s, and not of %s', async (glob, parent, other) => {
    const box = await claimed(glob);
    for (const folder of [parent, other]) box.write(`${folder}/x`, '');
    expect(await refusalOf(claudeAgent(box), `rm -rf '${parent}'`)).toContain('is claimed');
    expect(await refusalOf(claudeAgent(box), `rm -rf '${other}'`)).toBeUndefined();
  });
});
