import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { clientPath } from '../../support/clients.js';
import { AWKWARD_NAME } from '../../support/scratch.js';
import { pi } from '../rigs/pi.js';
import { screenOf } from '../rigs/screen.js';
import {
  departures,
  eventually,
  expectHistory,
  expectOwnership,
  expectTheStory,
  guarded,
  play,
  ROGUE,
} from '../story.js';

const briefings = (text, id) => text.split(`${id}/artifacts`).length - 1;

/** The rig saves no trust for it. */
const untrusted = { ...pi, run: (box, options) => pi.run(box, { ...options, trusted: false }) };

async function trustAtTerminal(box) {
  const { env } = await pi.prepare(box, { scripts: {}, trusted: false });
  const person = screenOf(box, [pi.interpreter(), clientPath('pi')], { env });
  await person.sees('Trust project folder?');
  await person.until(
    (shown) => !shown.includes('Trust project folder?'),
    () => person.press('Enter'),
  );
  await person.until(
    (shown) => shown.includes('client gone'),
    () => person.press('C-d'),
  );
}

describe('pi', () => {
  test('keeps to the session once the person has trusted the project', () =>
    expectTheStory(untrusted, { name: AWKWARD_NAME, afterInit: trustAtTerminal }));
  test('keeps to the session, wired for the user, with no hook server', () =>
    expectTheStory(pi, { user: true, server: false }));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(pi));

  test('wired in both scopes, acts once on each event, and its transcript is recorded once', async () => {
    const { box, id, artifacts } = await guarded(['pi']);
    await box.cli(['init', '--user', '--host', 'pi']);
    const file = `${ROGUE}/artifacts/new/plan.md`;
    const main = [
      pi.write(pathToFileURL(box.path(file)).href, 'A first draft\n'),
      pi.edit(file, 'first', 'second'),
      pi.read(file),
      pi.shell(`rm -r sessions/${id}`),
      'The heron has landed.',
    ];
    const run = await play(pi, box, { scripts: { main } });

    expect(briefings(run.saw('main', 0), id)).toBe(1);
    expect(run.saw('main', 3)).toContain('A second draft');
    expect(box.read(`${artifacts}/new/plan.md`)).toBe('A second draft\n');
    await departures(box, id, 1);
    for (const type of ['joined', 'refused']) expect(box.events(id, type), type).toHaveLength(1);
    await box.cli(['history', 'sync']);
    const { conversations } = (await box.cli(['history', 'list', '--json'])).json;
    expect(conversations).toMatchObject([{ conversation: box.events(id, 'joined')[0].agent, source: 'pi' }]);
    await expectHistory(box, 'The heron has landed.');
    expect((await box.cli(['doctor'])).code).toBe(0);
  });

  test("in a project that is not trusted, is reported, and then guarded by the user's extension", async () => {
    const { box, id } = await guarded(['pi']);
    const turn = (...main) => play(untrusted, box, { scripts: { main } });
    expect((await turn('Hello.')).saw('main', 0)).not.toContain(id);
    expect((await box.cli(['doctor'])).stdout).toContain('trust the project');

    await box.cli(['init', '--user', '--host', 'pi']);
    expect((await turn(pi.shell(`rm -r sessions/${id}`))).saw('main', 0)).toContain(id);
    expect(box.events(id, 'refused')).toHaveLength(1);
  });

  test("in a subfolder, is guarded by the user's extension in a moved folder, with the current variables", async () => {
    const { box, id } = await guarded(['pi']);
    const folder = `${box.home}/moved`;
    await box.cli(['init', '--user', '--host', 'pi'], { env: { PI_CODING_AGENT_DIR: folder } });
    const show = pi.shell('echo "id=[$ACTIVE_SESSION_ID]"');
    let next;
    const main = [
      show,
      async () => {
        await box.cli(['closeout', id]);
        return show;
      },
      async () => {
        next = await box.start('second');
        return show;
      },
    ];
    const run = await play(pi, box, {
      cwd: 'src',
      folder,
      env: { ACTIVE_SESSION_ID: 'stale' },
      scripts: { main },
    });

    expect(run.saw('main').match(/(?<=id=\[)[\w-]*(?=\])/g)).toEqual([id, '', next]);
  });

  test('is briefed again after a compaction, and leaves with its claims at a new conversation', async () => {
    const { box, id } = await guarded(['pi']);
    box.write(`${box.home}/.pi/agent/settings.json`, { compaction: { keepRecentTokens: 1 } });
    const scripts = { main: [pi.shell('session-guard claim "src/**"'), 'Claimed.'] };
    const model = await pi.prepare(box, { scripts });
    const args = ['--provider', 'scripted', '--model', 'scripted', '--mode', 'rpc'];
    const { child, output, done } = box.spawn(pi.interpreter(), [clientPath('pi'), ...args], {
      env: model.env,
    });
    async function send(command, until) {
      const before = output().length;
      child.stdin.write(`${JSON.stringify(command)}\n`);
      await eventually(() => expect(output().slice(before)).toContain(until));
    }
    async function prompt(message) {
      // After `agent_end` pi is still busy for a moment, and would refuse the next prompt.
      await send({ type: 'prompt', message }, '"type":"agent_settled"');
      return JSON.stringify(model.requests.at(-1).body);
    }
    const claims = async () => (await box.cli(['claims', '--json'])).json.claims;

    await prompt('SCRIPT:main');
    expect(briefings(await prompt('Go on'), id)).toBe(1);
    await send({ type: 'compact' }, '"command":"compact","success":true');
    const compacted = await prompt('And on');
    expect(compacted).not.toContain('tool_calls');
    expect(briefings(compacted, id)).toBe(1);
    expect(await claims()).toHaveLength(1);

    await send({ type: 'new_session' }, '"command":"new_session"');
    expect(await claims()).toEqual([]);
    expect(briefings(await prompt('Begin again'), id)).toBe(1);
    child.stdin.end();
    await done;
    const agents = (type) => box.events(id, type).map(({ agent }) => agent);
    expect(new Set(agents('joined')).size).toBe(2);
    expect(agents('left')).toEqual(agents('joined'));
  });
});
