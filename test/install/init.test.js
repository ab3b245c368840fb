import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../src/install/apply.js';
import { init } from '../../src/install/operations.js';
import { Plan } from '../../src/install/plan.js';
import { digestOf } from '../../src/install/receipt.js';
import { projectTarget } from '../../src/install/target.js';
import { scratch } from '../support/scratch.js';
import { AGENT, SETTINGS, tree } from './support.js';

const COMMAND = '.claude/commands/session-start.md';
const LOCAL = '.claude/settings.local.json';
const RECEIPT = '.session-guard/hooks/receipt.json';

test('--dry-run prints the plan that the real run applies, and writes nothing', async () => {
  const box = scratch();
  box.write('CLAUDE.md', '# Mine\n');
  for (const command of ['init', 'uninstall']) {
    const before = tree(box);
    const planned = (await box.cli([command, '--dry-run', '--json'])).json;
    expect(tree(box)).toEqual(before);
    expect((await box.cli([command, '--json'])).json).toEqual({ ...planned, dryRun: false });
    const after = box.snapshot();
    const touched = Object.keys({ ...before.files, ...after }).filter(
      (name) => before.files[name] !== after[name],
    );
    const listed = planned.changes.map(({ path }) => path);
    expect(touched.filter((name) => !listed.includes(name) && !name.includes('/state/'))).toEqual([]);
    expect(planned.changes).toContainEqual({ action: 'update', path: 'CLAUDE.md' });
  }
});

test('it wires the clients in use, and tells the trust steps that are left', async () => {
  const box = scratch();
  box.write('.codex/config.toml', '');
  box.write('GEMINI.md', '');
  const { stdout } = await box.cli(['init']);
  expect(stdout).toMatch(/^Wiring codex, gemini in /);
  expect(stdout).toContain('Hooks need review');
  expect(box.exists('.claude')).toBe(false);

  box.write(`${box.home}/.config/opencode/opencode.json`, {});
  expect((await init(box.guard(), { user: true })).hosts).toEqual(['opencode']);
});

test("user scope follows a client's own folder variable", async () => {
  const box = scratch();
  await box.cli(['init', '--user', '--host', 'claude'], { env: { CLAUDE_CONFIG_DIR: `${box.base}/work` } });
  expect(box.exists('../work/settings.json')).toBe(true);
  expect(box.exists(`${box.home}/.claude`)).toBe(false);
});

test.for([
  [['--host', 'cursor'], 'Known hosts: claude, codex'],
  [['--host', 'codex', '--statusline'], 'for Claude Code'],
  [['-C', '../home'], '--user'],
])('init %j is a usage error', async ([args, text]) => {
  const box = scratch();
  expect(await box.cli(['init', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(text) });
  expect(tree(box).names).toEqual([]);
});

test.for(
  [
    [SETTINGS, '{\n"a": 1\n"b": 2}', 'a comma is missing on line 3'],
    [SETTINGS, '[]', 'does not hold a JSON object'],
    [SETTINGS, '{"hooks": {"Stop": {}}}', '"hooks.Stop" that is not an array'],
    [SETTINGS, '['.repeat(100_000), 'nested too deeply'],
    [SETTINGS, ' '.repeat(5_000_000), 'larger than the limit'],
    ['CLAUDE.md', '<!-- session-guard:begin -->\nMy own text\n', 'do not pair up'],
  ].map(([file, text, reason]) => ({ file, text, reason })),
)('$file is left alone: $reason', async ({ file, text, reason }) => {
  const box = scratch();
  box.write(file, text);
  expect(await box.cli(['init'])).toMatchObject({ code: 1, stdout: expect.stringContaining(reason) });
  expect(box.read(file)).toBe(text);
  expect(box.exists(COMMAND)).toBe(true);
});

test('a link to another kind of file outside the workspace is not written through', async () => {
  const box = scratch();
  const profile = box.write(`${box.home}/.profile`, 'export A=1\n');
  for (const name of ['CLAUDE.md', '.session-guard/hooks/run.sh']) {
    fs.mkdirSync(box.path(name, '..'), { recursive: true });
    fs.symlinkSync(profile, box.path(name));
  }
  expect((await box.cli(['init'])).code).toBe(1);
  expect(box.read(profile)).toBe('export A=1\n');
});

test('uninstall keeps the shim while a broken file still calls it', async () => {
  const box = scratch();
  await box.cli(['init']);
  const good = box.read(SETTINGS);
  box.write(SETTINGS, `${good}}`);
  expect((await box.cli(['uninstall'])).code).toBe(1);
  expect(box.exists('.session-guard/hooks/run.sh')).toBe(true);
  box.write(SETTINGS, good);
  expect((await box.cli(['uninstall'])).code).toBe(0);
  expect(tree(box).names).toEqual([]);
});

test("a person's command is reported and kept, and no agent replaces it or uninstalls", async () => {
  const box = scratch();
  box.write(COMMAND, 'mine\n');
  box.write(`${box.home}/.claude/skills/session-resume/SKILL.md`, 'mine too\n');
  const { code, stdout } = await box.cli(['init']);
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringContaining(`${COMMAND}, which is your own`),
  });
  expect(stdout).toContain('--replace');
  expect(stdout).toContain('skills/session-resume/SKILL.md');
  const matcher = new RegExp(box.readJson(SETTINGS).hooks.UserPromptExpansion[0].matcher);
  expect(['session-start', 'session-closeout'].map((name) => matcher.test(name))).toEqual([false, true]);

  const before = tree(box);
  expect((await box.cli(['init'], { env: AGENT })).stdout).not.toContain('--replace');
  for (const args of [['init', '--replace'], ['uninstall']]) {
    expect((await box.cli([...args, '--json'], { env: AGENT })).json.error.code).toBe('not-allowed');
  }
  expect(tree(box)).toEqual(before);
  expect(box.read(COMMAND)).toBe('mine\n');
});

test("an older version's files are brought up to date, and a newer version's are refused", async () => {
  const box = scratch();
  await box.cli(['init']);
  const current = tree(box);
  const receipt = box.readJson(RECEIPT);
  box.write(COMMAND, 'older\n');
  box.write(RECEIPT, { ...receipt, written: { ...receipt.written, [COMMAND]: digestOf('older\n') } });
  box.write('CLAUDE.md', box.read('CLAUDE.md').replace('Work sessions', 'Older'));
  box.write(SETTINGS, box.read(SETTINGS).replaceAll('until', 'older'));
  await box.cli(['init']);
  expect(tree(box)).toEqual(current);

  box.write(RECEIPT, { ...receipt, format: 2 });
  expect((await box.cli(['init', '--json'])).json.error.code).toBe('newer-format');
});

test.for([SETTINGS, LOCAL, '../home/.claude/settings.json'])(
  'a status line in %s is never hidden',
  async (file) => {
    const box = scratch();
    box.write(file, { statusLine: { type: 'command', command: 'mine' } });
    expect((await box.cli(['init', '--statusline'])).stdout).toContain('has a status line already');
    expect(box.read(LOCAL)).not.toContain('statusline');
    expect(box.readJson(file).statusLine.command).toBe('mine');
  },
);

test('uninstall does not follow a state folder that is a link', async () => {
  const box = scratch();
  box.write('../elsewhere/work.txt', 'mine\n');
  fs.mkdirSync(box.path('.session-guard'));
  fs.symlinkSync('../../elsewhere', box.path('.session-guard/state'));
  await box.cli(['uninstall']);
  expect(box.read('../elsewhere/work.txt')).toBe('mine\n');
});

test('a file that changes between the plan and its writing is not overwritten', () => {
  const box = scratch();
  box.write(SETTINGS, { a: 1 });
  const plan = new Plan(projectTarget(box.guard().workspace));
  plan.write(box.path(SETTINGS), '{}');
  box.write(SETTINGS, { a: 2 });
  expect(() => applyPlan(plan)).toThrow('changed while this command ran');
  expect(box.readJson(SETTINGS)).toEqual({ a: 2 });
});
