import { describe, expect, test } from 'vitest';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const ATTENDED = { CLAUDE_CODE_SESSION_ATTENDED: '1' };

function guarded() {
  return scratch({ config: {} });
}

describe("an agent's shell", () => {
  test.each([
    'session-start other',
    'session-guard start --force other',
    'session-guard next other',
    'session-guard off',
  ])('may not run %s, and is shown no way round', async (command) => {
    const box = guarded();
    const id = await box.start();
    const { refused } = await claudeAgent(box, { env: ATTENDED }).bash(command);
    expect(refused).toContain(`${id}/artifacts/`);
    expect(refused).not.toMatch(/--force|session-closeout/);
  });

  test('of a main agent may start a session and end its own; that of a subagent may do neither', async () => {
    const box = guarded();
    const [main, sub] = [claudeAgent(box), claudeAgent(box, { id: 'sub', env: ATTENDED })];
    for (const command of ['session-start mine', 'session-guard ensure']) {
      expect((await sub.bash(command)).refused).toContain('subagent');
    }
    expect((await main.bash('session-start mine')).ran.code).toBe(0);
    expect((await sub.bash('session-guard ensure')).ran.code).toBe(0);
    expect((await sub.bash('session-closeout')).refused).toContain('subagent');
    expect((await main.bash('session-closeout && session-start again')).ran.code).toBe(0);
  });

  test("gets a dialog for closing out a person's session, if someone is there", async () => {
    const box = guarded();
    const id = await box.start('their work');
    expect((await claudeAgent(box).bash('session-closeout')).refused).toContain('did not start');

    const { before, ran } = await claudeAgent(box, { env: ATTENDED }).bash('session-closeout');
    expect(before).toMatchObject({
      permissionDecision: 'ask',
      permissionDecisionReason: expect.stringContaining('their work'),
    });
    expect(ran.code).toBe(0);
    expect(box.events(id, 'approved')).toMatchObject([{ agent: 'person', reason: 'dialog' }]);
  });

  test('gains nothing from a dialog that was declined, or that was about an earlier run', async () => {
    const box = guarded();
    const id = await box.start();
    const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'main' };
    const { updatedInput } = await claudeAgent(box, { env: ATTENDED }).before('Bash', {
      command: 'session-closeout',
    });
    expect((await box.sh('session-closeout', { env })).code).toBe(1);

    await box.cli(['closeout', id]);
    await box.cli(['resume', id]);
    expect((await box.sh(updatedInput.command, { env })).code).toBe(1);
    expect(box.activeIds()).toEqual([id]);
  });
});

describe('a slash command', () => {
  test('starts a session from any text, which then belongs to no agent', async () => {
    const box = guarded();
    const agent = claudeAgent(box);
    const answer = await agent.typed('session-start', "it's $(touch x) `y`");
    const [id] = box.activeIds();
    expect(box.readJson(`sessions/${id}/metadata.json`).topic).toBe("it's $(touch x) `y`");
    expect(answer.systemMessage).toContain(id);
    expect(answer.additionalContext).toContain(`${id}/artifacts/`);
    expect((await agent.bash('session-closeout')).refused).toBeDefined();
  });

  test('forces in two steps, the second naming the session that ends', async () => {
    const box = guarded();
    const id = await box.start('first');
    const person = claudeAgent(box, { env: ATTENDED });
    expect((await person.typed('session-start', 'second')).reason).toMatch(/Use the.*Close it out.*Force/s);
    expect((await person.typed('session-start', 'second --force')).reason).toContain(
      `/session-start second --force ${id}`,
    );
    expect((await person.typed('session-start', 'second --force session-20200101-000000-x')).decision).toBe(
      'block',
    );
    expect(box.activeIds()).toEqual([id]);

    await person.typed('session-guard:session-start', `second --force ${id}`);
    expect(box.activeIds()).toEqual([expect.stringMatching(/-second$/)]);
    expect(box.events(id, 'approved')).toMatchObject([{ reason: 'slash-command' }]);
  });

  test('ends a session only in an attended client that is not under exec', async () => {
    const box = guarded();
    const id = await box.start();
    for (const env of [{}, { ...ATTENDED, SESSION_GUARD_AGENT: 'child' }]) {
      expect((await claudeAgent(box, { env }).typed('session-closeout')).decision).toBe('block');
      expect((await claudeAgent(box, { env }).typed('session-start', `x --force ${id}`)).decision).toBe(
        'block',
      );
    }
    expect(box.activeIds()).toEqual([id]);

    const person = claudeAgent(box, { env: ATTENDED });
    await person.typed('session-closeout', 'All done here');
    expect(box.read(`sessions/${id}/session-summary.md`)).toContain('All done here');
    await person.typed('session-resume', 'parent');
    expect(box.activeIds()).toEqual([id]);
  });
});

test("a subagent's script cannot pass for its parent, who can still end its own session", async () => {
  const box = guarded();
  const [main, sub] = [claudeAgent(box), claudeAgent(box, { id: 'sub' })];
  await main.bash('session-start mine');
  box.write('finish.sh', 'session-closeout');
  expect((await sub.bash('sh finish.sh')).ran.code).toBe(1);
  expect((await main.bash('session-closeout')).ran.code).toBe(0);
});

test('an agent cannot open a second session in a subfolder, but may try the guard out elsewhere', async () => {
  const box = guarded();
  await box.start();
  box.write('src/a', '');
  expect((await claudeAgent(box).bash('session-guard -C src start second')).refused).toContain(
    'already active',
  );
  expect((await claudeAgent(box).bash('session-guard -C ~ start trial')).ran.code).toBe(0);
});
