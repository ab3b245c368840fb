import fs from 'node:fs';
import { expect, test } from 'vitest';
import { AWKWARD_NAME, PACKAGE, scratch } from '../../support/scratch.js';
import { pathWithoutPackage } from '../support.js';

const SHIMS = ['session-guard.sh', 'agent-spawn', 'pre-write'];

/** Runs a script with the shims' folder in `$hooks`. */
function script(box, text, { hooks = `${PACKAGE}/hooks`, PATH = pathWithoutPackage(box) } = {}) {
  return box.sh(text, { env: { hooks, PATH } });
}

function copied(box) {
  for (const name of SHIMS) fs.cpSync(`${PACKAGE}/hooks/${name}`, box.path('tools', name));
  return box.path('tools');
}

test('session-guard.sh passes the active session and stops any other', async () => {
  const box = scratch();
  expect((await script(box, '"$hooks/session-guard.sh" session-new')).code).toBe(0);
  const id = await box.start();
  expect((await script(box, `"$hooks/session-guard.sh" ${id}`)).code).toBe(0);
  const refused = await script(box, '"$hooks/session-guard.sh" session-new');
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`Active: +${id}.*\n +Attempted: session-new`),
  });
  expect((await script(box, '"$hooks/session-guard.sh"')).code).toBe(2);
});

test('agent-spawn records the agent and exports its session', async () => {
  const box = scratch({ name: AWKWARD_NAME });
  expect((await script(box, '"$hooks/agent-spawn" early')).code).toBe(3);
  const id = await box.start();
  const show = `sh -c 'echo "$SESSION_GUARD_AGENT|$ACTIVE_SESSION_ID|$SESSION_ARTIFACTS_DIR"'`;
  const named = await script(box, `eval "$("$hooks/agent-spawn" "-it's me")"; ${show}`);
  expect(named.stdout).toBe(`-it's me|${id}|${box.path('sessions', id, 'artifacts')}\n`);
  expect((await script(box, `eval "$("$hooks/agent-spawn")"; ${show}`)).stdout).toMatch(
    /^agent-\w+\|session-/,
  );
  expect(box.events(id, 'joined')).toMatchObject([{ agent: "-it's me" }, { host: 'exec' }]);
});

test('pre-write gives the path to write to, or refuses', async () => {
  const box = scratch({ name: AWKWARD_NAME });
  const id = await box.start();
  const write = (file) =>
    script(
      box,
      `target=$("$hooks/pre-write" ${file}) || exit; mkdir -p "$(dirname "$target")"; echo x >"$target"`,
    );
  await write('sessions/current/artifacts/code/a.js');
  await write('src/app.ts');
  expect([box.read(`sessions/${id}/artifacts/code/a.js`), box.read('src/app.ts')]).toEqual(['x\n', 'x\n']);
  expect((await write(`sessions/${id}/events.jsonl`)).code).toBe(1);
  expect(box.exists('sessions/current')).toBe(false);
});

test('a copy of a shim finds the package on the PATH', async () => {
  const box = scratch();
  await box.start();
  const options = { hooks: copied(box), PATH: box.env.PATH };
  expect((await script(box, '"$hooks/session-guard.sh" session-new', options)).code).toBe(1);
});

test('without the package, a workflow goes on with a warning from each', async () => {
  const box = scratch();
  const steps = 'set -e; "$hooks/session-guard.sh" id; "$hooks/agent-spawn" me; "$hooks/pre-write" "a b.txt"';
  const { code, stdout, stderr } = await script(box, steps, { hooks: copied(box) });
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'a b.txt\n' });
  expect(stderr.match(/not installed/g)).toHaveLength(3);
});
