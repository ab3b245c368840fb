import { expect, test } from 'vitest';
import { interactive } from './claude/support.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { copilot } from './rigs/copilot.js';
import { gemini } from './rigs/gemini.js';
import { opencode, opencode2 } from './rigs/opencode.js';
import { pi } from './rigs/pi.js';
import { qwen } from './rigs/qwen.js';
import { guarded, play } from './story.js';

// Codex is refused in changes.clients.test.js.
test.each(Object.entries({ gemini, opencode, opencode2, copilot, qwen, pi }))(
  "%s is refused a command that would discard another's work",
  async (_, client) => {
    const { box, id } = await guarded([client.name]);
    box.write('theirs/draft.js', 'export {};\n');
    const claimed = await box.cli(['claim', 'theirs/**'], { env: { SESSION_GUARD_AGENT: 'other' } });
    expect(claimed.code, claimed.stderr).toBe(0);
    const run = await play(client, box, { scripts: { main: [client.shell('git clean -fd theirs')] } });

    expect(box.exists('theirs/draft.js')).toBe(true);
    expect(box.events(id, 'refused')).toMatchObject([{ reason: 'discards-work' }]);
    expect(run.saw('main', 1)).toContain("would discard another's work");
  },
);

async function editedByHand(host) {
  const { box } = await guarded([host]);
  box.write('app.js', 'one\n');
  box.git('add', '--all', '--', '.', ':!sessions');
  box.git('commit', '--quiet', '--message=Files');
  box.write('app.js', 'one by hand\n');
  return box;
}

test("Claude Code asks before a reset over the person's edits, and after a No the model learns why", async () => {
  const box = await editedByHand('claude');
  const reset = claude.shell('git reset --hard');
  const person = await interactive(box, {
    declined: [reset],
    why: ['Understood.'],
    approved: [reset, 'Reset it.'],
  });
  await person.types('SCRIPT:declined');
  await person.sees('2. No', 'the person has uncommitted changes in app.js');
  await person.chooses('2. No');
  await person.sees('Interrupted');
  expect(box.read('app.js')).toBe('one by hand\n');

  await person.types('SCRIPT:why');
  await person.sees('Understood.');
  expect(person.saw('why', 0)).toMatch(
    /Your last call did not run.*the person has uncommitted changes in app\.js/s,
  );

  await person.types('SCRIPT:approved');
  await person.chooses('1. Yes');
  await person.sees('Reset it.', 'session-guard undo --change');
  expect(box.read('app.js')).toBe('one\n');
  await box.sh(/session-guard undo --change \w+/.exec(person.screen())[0]);
  expect(box.read('app.js')).toBe('one by hand\n');
  await person.quits();
});

test("Codex is stopped once before a reset over the person's edits", async () => {
  const box = await editedByHand('codex');
  // The sandbox keeps git from writing its index.
  const args = ['--sandbox', 'danger-full-access'];
  const reset = codex.shell('git reset --hard');
  let afterStop;
  const repeat = () => {
    afterStop = box.read('app.js');
    return reset;
  };
  const run = await play(codex, box, { args, scripts: { main: [reset, repeat] } });

  expect([afterStop, box.read('app.js')]).toEqual(['one by hand\n', 'one\n']);
  expect(run.saw('main', 1)).toMatch(/the person has uncommitted changes in app\.js.*repeat the call/s);
  await box.sh(/session-guard undo --change \w+/.exec(run.saw('main', 2))[0]);
  expect(box.read('app.js')).toBe('one by hand\n');
});
