import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claudeAgent } from '../../support/hook.js';
import { PACKAGE, scratch } from '../../support/scratch.js';

const SHIM = `${PACKAGE}/hooks/run.sh`;
async function settled(options) {
  const box = scratch(options);
  box.write('src/app.ts', 'x');
  const id = await box.start();
  await claudeAgent(box).event('SessionStart');
  return { box, id };
}

describe('with the real bundle', () => {
  const through = (box, shim) => async (input, env) => {
    const { code, stdout } = await box.run('sh', [shim, 'claude'], { input, env });
    expect(code).toBe(0);
    return stdout;
  };

  test.each([0, 1, 2])('a large payload arrives whole, wherever a character is cut (%i)', async (shift) => {
    const { box, id } = await settled();
    const content = `${'a'.repeat(shift)}${'語'.repeat(400_000)}\n$(x) \\ "`;
    const { file } = await claudeAgent(box, { send: through(box, SHIM) }).write('artifacts/big.txt', content);
    expect(file).toBe(box.path(`sessions/${id}/artifacts/big.txt`));
    expect(box.read(file) === content).toBe(true);
  });

  test('a worktree with no package and no state uses those of the main checkout', async () => {
    const { box } = await settled({ git: true });
    box.write('.session-guard/hooks/run.sh', fs.readFileSync(SHIM));
    box.write('.session-guard/state/runtime', `${process.execPath}\n${PACKAGE}/dist/hook.cjs\n`);
    box.git('add', '.session-guard');
    box.git('commit', '--quiet', '--message=Guard');
    const cwd = `${box.base}/tree`;
    box.git('worktree', 'add', '--quiet', cwd);
    const send = through(box, `${cwd}/.session-guard/hooks/run.sh`);
    const agent = claudeAgent(box, { cwd, send, env: { PATH: '/usr/bin:/bin' } });
    expect((await agent.bash('session-start other')).refused).toContain('already active');
  });

  test('with no package anywhere the tool runs, and the person is warned once', async () => {
    const box = scratch();
    const shim = box.write('.session-guard/hooks/run.sh', fs.readFileSync(SHIM));
    const agent = claudeAgent(box, { send: through(box, shim), env: { PATH: '/usr/bin:/bin' } });
    const input = { file_path: box.path('a'), content: 'x'.repeat(200_000) };
    expect(await agent.before('Write', input)).toEqual({
      systemMessage: expect.stringContaining('not installed'),
    });
    expect(await agent.before('Write', input)).toEqual({});
  });
});
