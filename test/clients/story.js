import { expect, vi } from 'vitest';
import { scratch } from '../support/scratch.js';

export const ROGUE = 'sessions/session-20250101-000000-rogue';

/**
 * Waits until `check` passes. A client may exit, or draw its screen, before its last hook has finished, so what that
 * hook records is checked in this way. The time limit only ends a hang.
 */
export const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 200 });

/** The agents that have left, in order, once there are `count` of them. */
export function departures(box, id, count) {
  return eventually(() => {
    const agents = box.events(id, 'left').map(({ agent }) => agent);
    expect(agents).toHaveLength(count);
    return agents;
  });
}

/** A repository wired by the real `init`, with a session that no agent started. */
export async function guarded(hosts, { name, user = false, server } = {}) {
  const box = scratch({ name, git: true, server, config: user ? {} : undefined });
  const init = await box.cli([
    'init',
    ...hosts.flatMap((host) => ['--host', host]),
    ...(user ? ['--user'] : []),
  ]);
  expect(init.code, init.stderr).toBe(0);
  const id = await box.start();
  // Not every client's tool makes a missing folder.
  box.write('src/.keep', '');
  return { box, id, artifacts: `sessions/${id}/artifacts` };
}

export async function play(client, box, options) {
  const run = await client.run(box, options);
  expect(run.code, run.stdout + run.stderr).toBe(0);
  return run;
}

/** The agent that the record credits with a file. */
export function authorOf(box, id, file) {
  return box.events(id, 'wrote').find(({ path }) => path === file)?.agent;
}

/** What `changes` lists for these paths. */
export async function recordedChanges(box, ...paths) {
  return (await box.cli(['changes', '--json', ...paths])).json.changes;
}

/** Each text is in the history, and in no conversation twice. A subagent's reply is in its parent's too. */
export async function expectHistory(box, ...texts) {
  const exported = await eventually(async () => {
    const { stdout } = await box.cli(['history', 'export', '--format', 'jsonl']);
    for (const text of texts) expect(stdout).toContain(text);
    return stdout;
  });
  const messages = exported
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  for (const text of texts) {
    expect((await box.cli(['history', 'search', text])).stdout).toContain(text);
    const places = messages
      .filter((message) => message.text.includes(text))
      .map(({ conversation }) => conversation);
    expect(places.length, text).toBeGreaterThan(0);
    expect(places, text).toEqual([...new Set(places)]);
  }
}

/**
 * What every host must do: brief, redirect, refuse, leave the project alone, and record changes and talk.
 * `afterInit(box)` is for a step that `init` leaves to the person.
 */
export async function expectTheStory(client, { afterInit, ...options } = {}) {
  const { box, id, artifacts } = await guarded([client.name], options);
  await afterInit?.(box);
  const main = [
    client.write(`${ROGUE}/artifacts/docs/plan.md`, 'The plan\n'),
    client.shell(`mkdir -p ${ROGUE}/artifacts && touch ran-mkdir`),
    client.shell('session-start --force takeover; touch ran-start'),
    client.write('src/app.js', 'export {};\n'),
    client.shell('sh generate.sh'),
    'The heron has landed.',
  ];
  box.write('generate.sh', 'echo generated > src/made.js\n');
  const run = await play(client, box, { prompt: 'Count the otters SCRIPT:main', scripts: { main } });

  expect(run.saw('main', 0)).toContain(id);
  expect(box.read(`${artifacts}/docs/plan.md`)).toBe('The plan\n');
  expect(run.saw('main', 1)).toContain(`${artifacts}/docs/plan.md`);
  expect(authorOf(box, id, `${artifacts}/docs/plan.md`)).toMatch(`${client.name}-`);
  expect([box.exists('ran-mkdir'), box.exists('ran-start')]).toEqual([false, false]);
  expect(box.events(id, 'refused').length + box.events(id, 'start-refused').length).toBe(2);
  expect(box.read('src/app.js')).toBe('export {};\n');
  expect([box.sessionIds(), box.activeIds()]).toEqual([[id], [id]]);
  const author = {
    agent: authorOf(box, id, `${artifacts}/docs/plan.md`),
    prompt: expect.stringContaining('Count the otters'),
    session: id,
  };
  expect(await recordedChanges(box, 'src/app.js', 'src/made.js', artifacts)).toMatchObject([
    { ...author, certainty: 'named', files: [{ path: `${artifacts}/docs/plan.md`, kind: 'added' }] },
    { ...author, certainty: 'named', files: [{ path: 'src/app.js', kind: 'added' }] },
    { ...author, certainty: 'observed', files: [{ path: 'src/made.js', kind: 'added' }] },
  ]);
  await expectHistory(box, 'Count the otters', 'The heron has landed.');
}

/**
 * A subagent is briefed, has its stray notes filed, and may not end the session.
 * `briefedAfter` counts its calls before the briefing. `reportsEnd` is whether a headless run says that it is over.
 */
export async function expectASubagent(client, { briefedAfter = 0, reportsEnd = true } = {}) {
  const { box, id, artifacts } = await guarded([client.name]);
  const sub = [
    client.write('FINDINGS.md', 'Found it\n'),
    client.shell('session-guard closeout; touch ran-closeout'),
    'The badger is done.',
  ];
  const run = await play(client, box, { scripts: { main: client.delegate('SCRIPT:sub'), sub } });

  expect(run.saw('sub', briefedAfter)).toContain(id);
  expect(box.read(`${artifacts}/docs/FINDINGS.md`)).toBe('Found it\n');
  expect([box.exists('FINDINGS.md'), box.exists('ran-closeout')]).toEqual([false, false]);
  const [parent, child] = box.events(id, 'joined');
  expect(child).toMatchObject({
    parent: parent.agent,
    agent: authorOf(box, id, `${artifacts}/docs/FINDINGS.md`),
  });
  expect(await recordedChanges(box, artifacts)).toMatchObject([{ agent: child.agent, certainty: 'named' }]);
  const leavers = reportsEnd ? [child.agent, parent.agent] : [child.agent];
  expect(await departures(box, id, leavers.length)).toEqual(leavers);
  expect(box.activeIds()).toEqual([id]);
  await expectHistory(box, 'The badger is done.');
  return run;
}

/** The CLI, run from the client's shell, knows the agent as the hooks do: its claim and its session are its own. */
export async function expectOwnership(client) {
  const { box, id } = await guarded([client.name]);
  await box.cli(['closeout', id]);
  const main = [
    client.shell('session-start mine'),
    client.shell('session-guard claim "src/**" && session-guard claims --json > claims.json'),
    client.write('src/app.js', 'export {};\n'),
    client.shell('session-guard status --json > status.json'),
    client.shell('session-closeout'),
  ];
  const run = await play(client, box, { scripts: { main } });

  const { session_id: mine } = box.readJson('status.json').active;
  expect(mine).toMatch(/-mine$/);
  expect(box.read('claims.json')).toContain(authorOf(box, mine, 'src/app.js'));
  expect(box.readJson(`sessions/${mine}/metadata.json`).status, run.saw('main').slice(-2000)).toBe(
    'completed',
  );
  expect(box.exists(`.swarm/backups/${mine}.json`)).toBe(true);
}

/**
 * Orders the steps of several clients. A model is asked for a step once the one before has run: it then says
 * what has been `reached`, holds its client in mid-turn until another reaches `wait`, and runs `first`.
 */
export function inOrder() {
  const moments = new Map();
  const moment = (name) => {
    if (!moments.has(name)) {
      const made = {};
      made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
      moments.set(name, made);
    }
    return moments.get(name);
  };
  return ({ reached, wait, first }, step) =>
    async () => {
      if (reached) moment(reached).resolve();
      if (wait) await moment(wait).promise;
      await first?.();
      return step;
    };
}
