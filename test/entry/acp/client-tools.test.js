import fs from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../../support/acp.js';
import { AWKWARD_NAME, scratch } from '../../support/scratch.js';

async function working({ config, cwd = (box) => box.root } = {}) {
  const box = scratch({ name: AWKWARD_NAME, config });
  const session = await box.start();
  const client = await connect(box, { proxy: ['--agent', 'helper'] });
  const id = await client.open(cwd(box));
  return { box, session, client, ask: (text) => client.ask(id, text) };
}

test('a stray file lands in the session, the read follows it, and the agent is told', async () => {
  const { box, session, ask } = await working();
  expect(await ask('write notes.md')).toBe('read back: hello');
  const landed = `sessions/${session}/artifacts/docs/notes.md`;
  expect([box.read(landed), box.exists('notes.md')]).toEqual(['hello', false]);
  expect(box.events(session, 'redirected')).toMatchObject([
    { agent: 'helper', from: 'notes.md', path: landed },
  ]);
  expect(await ask('recall')).toContain(box.path(landed));
});

test('project work passes untouched, and is recorded', async () => {
  const { box, session, ask } = await working();
  await ask('write src/a.js');
  expect(box.read('src/a.js')).toBe('hello');
  expect(box.events(session, 'wrote')).toMatchObject([{ agent: 'helper', path: 'src/a.js' }]);
  expect(await ask('recall')).toBe('I heard: write src/a.js | recall');
});

test('a refused write or command never reaches the client, unless the guard is paused', async () => {
  const { box, session, client, ask } = await working();
  expect(await ask('write .session-guard/config.json {}')).toMatch(/^refused: session-guard/);
  expect(await ask(`run rm -r sessions/${session}`)).toMatch(/^refused: session-guard/);
  expect(client.received.filter(({ method }) => /^(fs|terminal)/.test(method))).toEqual([]);
  await box.cli(['off']);
  expect(await ask('write .session-guard/config.json {}')).toBe('read back: {}');
});

test('the agent and its terminals are a child agent of the session', async () => {
  const { box, session, ask } = await working();
  expect(await ask('env ACTIVE_SESSION_ID')).toBe(`ACTIVE_SESSION_ID=${session}`);
  expect(await ask('run printf %s "$SESSION_GUARD_AGENT $SESSION_ARTIFACTS_DIR"')).toBe(
    `output: helper ${box.path('sessions', session, 'artifacts')}`,
  );
  box.write('end.sh', `session-closeout ${session} 2>&1`);
  expect(await ask('run sh end.sh')).toContain('A subagent may not');
});

test('a session that a script makes in a terminal is folded into the active one', async () => {
  const { box, session, ask } = await working();
  box.write('make.sh', 'd=sessions/session-20260101-000000-own/artifacts; mkdir -p $d; echo hi > $d/a.txt');
  await ask('run sh make.sh');
  expect(box.sessionIds()).toEqual([session]);
});

test('a redirect is spelled through the link by which the client knows the workspace', async () => {
  const link = (box) => {
    fs.symlinkSync(box.root, `${box.base}/link`);
    return `${box.base}/link`;
  };
  const { box, session, client, ask } = await working({ cwd: link });
  await ask('write notes.md');
  const { params } = client.received.find(({ method }) => method === 'fs/write_text_file');
  expect(params.path).toBe(`${box.base}/link/sessions/${session}/artifacts/docs/notes.md`);
});

test("a file stays where it is, with a warning, if the session is outside the client's folder", async () => {
  const { box, client, ask } = await working({
    config: { routing: 'strict' },
    cwd: (box) => box.path('pkg'),
  });
  expect(await ask('write new.js')).toBe('read back: hello');
  expect(box.read('pkg/new.js')).toBe('hello');
  expect((await client.close()).stderr).toContain('was not redirected');
});
