import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { explain, start } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const OLD = 'sessions/session-20250101-000000-old';
const ROGUE = 'sessions/session-20260101-000000-agent-spawn';

async function workspace(config) {
  const box = scratch({ config });
  box.write(`${OLD}/metadata.json`, { status: 'completed' });
  box.write(`${OLD}/artifacts/docs/plan.md`, 'old plan');
  box.write('sessions/findings/one.md', 'finding');
  box.write('sessions/captains-log/2025-01-01.md', '## first\n\nentry\n');
  box.write('src/app.ts', 'app');
  const { session } = await start(box.guard(), 'parent');
  return { box, id: session.id, home: `sessions/${session.id}` };
}

describe('where a write goes', () => {
  test.each([
    ['.session-guard/config.json', 'refuse', 'guard-files'],
    ['.session-guard/state/active', 'refuse', 'guard-files'],
    ['.swarm/backups/x.json', 'refuse', 'guard-files'],
    ['sessions/.unfiled/x.jsonl', 'refuse', 'guard-files'],
    ['@/events.jsonl', 'refuse', 'record'],
    ['@/history/x.jsonl', 'refuse', 'record'],
    ['@/.gitignore', 'refuse', 'record'],
    ['@/metadata.json', 'refuse', 'status'],
    [`${ROGUE}/metadata.json`, 'refuse', 'new-session'],
    [`${ROGUE}/history/x`, 'refuse', 'record'],
    ['sessions/captains-log/2025-01-01.md', 'refuse', 'log'],
    ['sessions/captains-log/2025-01-02.md', 'pass', 'project'],
    ['@/artifacts/code/a.js', 'pass', 'active-session'],
    ['@/session-summary.md', 'pass', 'active-session'],
    ['@/artifacts/code/src/sessions/store.ts', 'pass', 'active-session'],
    [`${OLD}/artifacts/docs/plan.md`, 'refuse', 'finished-session'],
    [`${OLD}/artifacts/docs/new.md`, 'redirect', 'other-session', 'artifacts/docs/new.md'],
    [`${ROGUE}/artifacts/code/a.js`, 'redirect', 'other-session', 'artifacts/code/a.js'],
    ['sessions/current/notes.md', 'redirect', 'other-session', 'notes.md'],
    ['src/../sessions/x/a.md', 'redirect', 'other-session', 'a.md'],
    ['sessions/.archive/session-x/a.md', 'redirect', 'other-session', 'a.md'],
    ['@/artifacts/tests/@/artifacts/tests/a.js', 'redirect', 'nested-session', 'artifacts/tests/a.js'],
    ['src/@/artifacts/code/a.js', 'redirect', 'nested-session', 'artifacts/code/a.js'],
    ['sessions/README.md', 'pass', 'project'],
    ['sessions/findings/two.md', 'pass', 'project'],
    ['src/app.ts', 'pass', 'existing'],
    ['src/sessions/session-1/new.ts', 'pass', 'project'],
    ['../elsewhere/sessions/x/a.md', 'pass', 'outside'],
    ['.github/notes.md', 'pass', 'dot-file'],
    ['NOTES.md', 'pass', 'project'],
    ['artifacts/docs/a.md', 'redirect', 'route', 'artifacts/docs/a.md'],
  ])('%s: %s by %s', async (name, decision, rule, to) => {
    const { box, home } = await workspace();
    const explained = explain(box.guard(), name.replaceAll('@', home));
    expect(explained).toMatchObject({ decision, rule, to: to && box.path(home, to) });
  });

  test.each([
    [undefined, 'NOTES.md', 'artifacts/docs/NOTES.md'],
    [undefined, 'README.md', undefined],
    [undefined, 'CLAUDE.local.md', undefined],
    [undefined, 'docs/guide.md', undefined],
    [{ keep: ['NOTES.md'] }, 'NOTES.md', undefined],
    [{ routes: [] }, 'NOTES.md', undefined],
    [{ routes: ['reports/**'] }, 'reports/a/b.csv', 'artifacts/reports/a/b.csv'],
    [{ routes: { '*.log': 'notes' } }, 'run.log', 'artifacts/notes/run.log'],
    [{ routing: 'strict' }, 'src/new.ts', 'artifacts/code/src/new.ts'],
    [{ routing: 'strict' }, 'src/new.test.ts', 'artifacts/tests/src/new.test.ts'],
    [{ routing: 'strict' }, 'docs/guide.md', 'artifacts/docs/guide.md'],
    [{ routing: 'strict' }, 'go.sh', 'artifacts/scripts/go.sh'],
    [{ routing: 'strict' }, 'todo.txt', 'artifacts/notes/todo.txt'],
    [{ routing: 'strict' }, 'src/app.ts', undefined],
    [{ routing: 'strict', keep: ['src'] }, 'src/new.ts', undefined],
  ])("with config %j a subagent's %s goes to %s", async (config, name, to) => {
    const { box, home } = await workspace(config);
    expect(explain(box.guard(), name, { subagent: true }).to).toBe(to && box.path(home, to));
  });

  test('a project that has artifacts/ keeps it', async () => {
    const { box } = await workspace();
    box.write('artifacts/build.zip', 'x');
    expect(explain(box.guard(), 'artifacts/new.zip').decision).toBe('pass');
  });

  test('links are judged by where they lead, dangling ones too', async () => {
    const { box } = await workspace();
    fs.symlinkSync(OLD, box.path('shortcut'));
    fs.symlinkSync('.session-guard/config.json', box.path('dangling'));
    expect(explain(box.guard(), 'shortcut/artifacts/docs/plan.md').rule).toBe('finished-session');
    expect(explain(box.guard(), 'dangling').rule).toBe('guard-files');
  });

  test('with none active, session folders are refused and routes pass', async () => {
    const { box } = await workspace();
    await box.cli(['closeout']);
    expect(explain(box.guard(), `${ROGUE}/a.md`).rule).toBe('no-active-session');
    expect(explain(box.guard(), 'artifacts/a.md').decision).toBe('pass');
  });

  test('with damaged state, only writes under sessions/ are refused', async () => {
    const { box, home } = await workspace();
    box.write(`${home}/metadata.json`, '{"status": "act');
    const agent = claudeAgent(box);
    expect((await agent.write(`${home}/artifacts/a.md`)).refused).toContain('cannot be read');
    expect((await agent.write('src/new.ts')).refused).toBeUndefined();
  });
});

describe('files that may change in part', () => {
  const edit = (box, name, old_string, new_string) =>
    claudeAgent(box).before('Edit', { file_path: box.path(name), old_string, new_string });

  test('metadata takes other keys, but not a new status or owner', async () => {
    const { box, home } = await workspace();
    const file = `${home}/metadata.json`;
    expect(await edit(box, file, '"format"', '"ticket": 7, "format"')).toEqual({});
    for (const added of ['"Status": "closed"', '"started_by_agent": "claude-main"', '"broken']) {
      expect((await edit(box, file, '"format"', `${added}, "format"`)).permissionDecision).toBe('deny');
    }
    expect((await edit(box, file, '"active"', '"completed"')).permissionDecision).toBe('deny');
  });

  test("the Captain's Log takes more text, but loses none", async () => {
    const { box } = await workspace();
    const file = 'sessions/captains-log/2025-01-01.md';
    expect(await edit(box, file, 'entry', 'entry\n\n## second')).toEqual({});
    expect((await edit(box, file, 'entry', 'other')).permissionDecision).toBe('deny');
  });

  test("a host's settings take other changes, but keep the hooks in force", async () => {
    const { box } = await workspace();
    await box.cli(['init', '--host', 'claude']);
    const file = '.claude/settings.json';
    expect(await edit(box, file, '"hooks"', '"model": "x", "hooks"')).toEqual({});
    expect((await edit(box, file, '"PreToolUse"', '"Never"')).permissionDecision).toBe('deny');
    expect((await edit(box, file, '"hooks"', '"disableAllHooks": true, "hooks"')).permissionDecision).toBe(
      'deny',
    );
    expect((await claudeAgent(box).write('.claude/commands/session-start.md')).refused).toBeDefined();
    expect((await claudeAgent(box).bash('rm -rf .claude')).refused).toBeDefined();
  });
});

describe('a redirect', () => {
  test('tells the agent, is recorded, and is followed by reads and edits', async () => {
    const { box, id, home } = await workspace();
    const agent = claudeAgent(box, { id: 'sub' });
    const asked = `${ROGUE}/artifacts/code/out.js`;
    const { before, file } = await agent.write(asked, 'one');
    expect(file).toBe(box.path(home, 'artifacts/code/out.js'));
    expect(before.additionalContext).toContain(file);
    expect(before).not.toHaveProperty('permissionDecision');
    expect(box.exists(ROGUE)).toBe(false);
    expect(box.events(id).slice(-2)).toMatchObject([
      { type: 'redirected', agent: agent.id, from: asked, path: `${home}/artifacts/code/out.js` },
      { type: 'wrote', agent: agent.id, path: `${home}/artifacts/code/out.js` },
    ]);
    const input = { file_path: box.path(asked), old_string: 'one', new_string: 'two' };
    expect((await claudeAgent(box).before('Read', input)).updatedInput.file_path).toBe(file);
    expect((await agent.before('Edit', input)).updatedInput).toEqual({ ...input, file_path: file });
  });

  test("replaces only the same agent's file from the same path", async () => {
    const { box, home } = await workspace();
    const [a, b] = [claudeAgent(box, { id: 'a' }), claudeAgent(box, { id: 'b' })];
    box.write(`${home}/artifacts/x.md`, 'a person');
    await a.write('sessions/one/artifacts/x.md', 'a, first');
    await a.write('sessions/one/artifacts/x.md', 'a, again');
    await a.write('sessions/two/artifacts/x.md', 'a, other path');
    await b.write('sessions/one/artifacts/x.md', 'b');
    expect((await b.write(`${home}/artifacts/x-2.md`, 'b, directly over it')).refused).toContain(a.id);
    await b.write(`${home}/artifacts/x-2.md`, 'b, directly over it');
    await a.write('sessions/one/artifacts/x.md', 'a, after b');
    expect(box.snapshot(`${home}/artifacts`)).toEqual({
      'x.md': 'a person',
      'x-2.md': 'b, directly over it',
      'x-3.md': 'a, other path',
      'x-4.md': 'b',
      'x-5.md': 'a, after b',
    });
  });

  test('gives each of 8 overlapping calls its own file', async () => {
    const { box } = await workspace();
    const send = async (input, env) => (await box.cli(['hook', 'claude'], { input, env })).stdout;
    const input = { file_path: box.path('NOTES.md'), content: 'x' };
    const answers = await Promise.all(
      [...'abcdefgh'].map((id) => claudeAgent(box, { id, send }).before('Write', input)),
    );
    expect(new Set(answers.map(({ updatedInput }) => updatedInput.file_path)).size).toBe(8);
  });

  test('that the host dropped is made good afterwards', async () => {
    const { box, home } = await workspace();
    const { after } = await claudeAgent(box).write(`${ROGUE}/artifacts/a.md`, 'kept', { dropRewrite: true });
    expect(box.read(`${home}/artifacts/a.md`)).toBe('kept');
    expect(after.additionalContext).toContain(box.path(home, 'artifacts/a.md'));
    expect(box.exists(ROGUE)).toBe(false);
  });

  test('that the person declined does not later move a file that they made there', async () => {
    const { box } = await workspace();
    const agent = claudeAgent(box, { id: 'a' });
    await agent.before('Write', { file_path: box.path('NOTES.md'), content: 'declined' });
    box.write('NOTES.md', 'theirs');
    await agent.write('NOTES.md', 'theirs, edited');
    expect(box.read('NOTES.md')).toBe('theirs, edited');
  });
});

describe('the hook stays out of the way', () => {
  test('a project write is silent, and recorded without its contents', async () => {
    const { box, id, home } = await workspace();
    const { before, after } = await claudeAgent(box).write('src/app.ts', 'secret words');
    expect([before, after]).toEqual([{}, {}]);
    expect(box.events(id, 'wrote')).toMatchObject([{ agent: 'claude-main', path: 'src/app.ts' }]);
    expect(box.read(`${home}/events.jsonl`)).not.toContain('secret');
  });

  test('an unguarded workspace is left untouched', async () => {
    const box = scratch();
    await claudeAgent(box).event('SessionStart');
    await claudeAgent(box).write(`${ROGUE}/a.md`);
    expect(Object.keys(box.snapshot())).toEqual([`${ROGUE}/a.md`]);
  });

  test('off pauses it and on restarts it, but not for an agent', async () => {
    const { box } = await workspace();
    expect((await box.cli(['off'], { env: { CLAUDECODE: '1' } })).code).toBe(1);
    await box.cli(['off']);
    expect((await claudeAgent(box).bash('mkdir sessions/x')).refused).toBeUndefined();
    await box.cli(['on']);
    expect((await claudeAgent(box).bash('mkdir sessions/y')).refused).toBeDefined();
  });

  test('a bad config earns one warning, and the default rules hold', async () => {
    const { box } = await workspace();
    box.write('.session-guard/config.json', { routing: 'loose' });
    const agent = claudeAgent(box);
    expect((await agent.write('a.ts')).before).toEqual({
      systemMessage: expect.stringContaining('"routing"'),
    });
    expect((await agent.write('b.ts')).before).toEqual({});
    expect((await agent.write(`${ROGUE}/metadata.json`)).refused).toBeDefined();
  });

  test('a payload past the limit is let through with a warning', async () => {
    const { box } = await workspace();
    const { code, json } = await box.cli(['hook', 'claude'], { input: Buffer.alloc(65 * 1024 * 1024, ' ') });
    expect([code, json]).toEqual([0, { systemMessage: expect.stringContaining('64 MB') }]);
  });
});

test.each([
  'for d in */; do rm -rf "$d/node_modules"; done',
  'find . -type d -empty -delete',
  'mv OLD.md NEW.md',
  'mv src lib',
])('everyday work passes, even for a subagent under strict routing: %s', async (command) => {
  const { box } = await workspace({ routing: 'strict' });
  box.write('OLD.md', 'x');
  fs.mkdirSync(box.path(OLD, 'artifacts/tests'));
  expect(await claudeAgent(box, { id: 'sub' }).before('Bash', { command })).toEqual({});
});

test("a declined redirect does not make a later shell append move the project's file", async () => {
  const { box } = await workspace();
  const agent = claudeAgent(box, { id: 'sub' });
  await agent.before('Write', { file_path: box.path('PLAN.md'), content: 'declined' });
  box.write('PLAN.md', 'theirs\n');
  await agent.bash('echo more >> PLAN.md');
  expect(box.read('PLAN.md')).toBe('theirs\nmore\n');
});

test("pre-write never hands one script another's file", async () => {
  const { box, home } = await workspace();
  for (const text of ['one', 'two'])
    await box.sh(`printf ${text} > "$(session-guard pre-write artifacts/r.md)"`);
  expect(box.snapshot(`${home}/artifacts`)).toEqual({ 'r.md': 'one', 'r-2.md': 'two' });
});
