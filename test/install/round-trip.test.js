import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { init, uninstall } from '../../src/install/operations.js';
import { scratch } from '../support/scratch.js';
import { ALL_HOSTS, SETTINGS, tree } from './support.js';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const link = (target) => ({ target });
const FOLDER = Symbol('folder');

const PROJECTS = {
  nothing: {},
  'empty files': { [SETTINGS]: '', 'CLAUDE.md': '', '.claude/.gitignore': '' },
  'blank files': { [SETTINGS]: ' \n', 'CLAUDE.md': '\n\n' },
  'empty objects': { [SETTINGS]: '{}', '.codex/hooks.json': '{ "hooks": { "Stop": [ ] } }\n' },
  'empty folders': { '.claude/commands': FOLDER, '.gemini': FOLDER, '.session-guard': FOLDER },
  'no final newline': {
    [SETTINGS]: '{\n\t"model": "x"\n}',
    'CLAUDE.md': '# Mine',
    '.claude/.gitignore': 'a',
  },
  'a BOM and CRLF': { [SETTINGS]: '\ufeff{\r\n  "a": 1 // why\r\n}\r\n', 'CLAUDE.md': '\ufeff# Mine\r\n' },
  'CR line ends': { 'CLAUDE.md': '# Mine\rText\r' },
  'a BOM alone': { [SETTINGS]: '\ufeff', 'CLAUDE.md': '\ufeff' },
  'UTF-16': { [SETTINGS]: utf16('{"a": "é"}\r\n'), 'CLAUDE.md': utf16('# é\r\n') },
  'a legacy code page': { 'CLAUDE.md': Buffer.from('caf\xe9\n', 'latin1') },
  'prose that mentions the marker': { 'CLAUDE.md': 'Keep `<!-- session-guard:begin -->` as it is.\n' },
  links: {
    'AGENTS.md': '# Ours\n',
    'CLAUDE.md': link('AGENTS.md'),
    'etc/s.json': '{}\n',
    [SETTINGS]: link('../etc/s.json'),
  },
  'only an AGENTS.md': { 'AGENTS.md': '# Ours\n' },
  'a dangling link': { 'CLAUDE.md': link('AGENTS.md') },
  'a config': { '.session-guard/config.json': '{}\n' },
};

function project(files, options) {
  const box = scratch(options);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(box.path(name, content === FOLDER ? '.' : '..'), { recursive: true });
    if (content.target) fs.symlinkSync(content.target, box.path(name));
    else if (content !== FOLDER) box.write(name, content);
  }
  return box;
}

describe('init then uninstall gives every byte back', () => {
  test.for(Object.keys(PROJECTS))('with %s', async (name) => {
    const box = project(PROJECTS[name]);
    const before = tree(box);
    expect((await init(box.guard(), { hosts: ALL_HOSTS, statusLine: true })).leftAlone).toEqual([]);
    expect(box.read(SETTINGS).replaceAll('\0', '')).toContain('PreToolUse');
    expect((await init(box.guard(), { statusLine: true })).changes).toEqual([]);
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    expect(uninstall(box.guard()).leftAlone).toEqual([]);
    expect(tree(box)).toEqual(before);
  });

  test('in user scope, which makes no workspace of the home folder', async () => {
    const box = project({ '../home/.claude/settings.json': '{ }', '../home/.local/share': FOLDER });
    const before = tree(box, box.home);
    await init(box.guard(), { user: true, hosts: ALL_HOSTS, statusLine: true });
    expect(box.exists(`${box.home}/.session-guard`)).toBe(false);
    expect(tree(box).names).toEqual([]);
    uninstall(box.guard(), { user: true });
    expect(tree(box, box.home)).toEqual(before);
  });

  test("in a teammate's clone with CRLF checkouts", async () => {
    const box = project({ [SETTINGS]: '{\n}\n', 'CLAUDE.md': '# Mine\n' }, { git: true });
    const clone = (name) => {
      box.git('add', '.');
      box.git('commit', '--quiet', `--message=${name}`);
      box.git('clone', '--quiet', '--config=core.autocrlf=true', '.', `../${name}`);
    };
    clone('before');
    await init(box.guard(), { hosts: ALL_HOSTS });
    clone('after');
    expect(box.read('../after/.session-guard/hooks/run.sh')).not.toContain('\r');
    expect(box.exists('../after/.claude/settings.local.json')).toBe(false);
    for (const text of Object.values(box.snapshot('../after'))) {
      for (const machinePath of [box.base, process.execPath, process.cwd()])
        expect(text).not.toContain(machinePath);
    }
    uninstall(box.guard({ directory: '../after' }));
    expect(tree(box, '../after')).toEqual(tree(box, '../before'));
  });

  test('after replacing commands and skills', async () => {
    const box = project({
      '.claude/commands/session-start.md': 'mine\n',
      '.claude/skills/session-closeout/SKILL.md': 'my skill\n',
      'shared.md': 'linked\n',
      '.claude/commands/session-resume.md': link('../../shared.md'),
    });
    const before = tree(box);
    await init(box.guard(), { replace: true });
    expect(box.read('.claude/commands/session-start.md.before-session-guard')).toBe('mine\n');
    expect(box.read('.claude/commands/session-start.md')).toContain('disable-model-invocation: true');
    expect(box.exists('.claude/skills/session-closeout/SKILL.md')).toBe(false);
    expect(box.read('shared.md')).toBe('linked\n');
    uninstall(box.guard());
    expect(tree(box)).toEqual(before);
  });
});

test("the person's edits in between, and the sessions, stay", async () => {
  const box = project({ 'CLAUDE.md': '# Mine\n' });
  await init(box.guard());
  const id = await box.start();
  const settings = box.readJson(SETTINGS);
  const own = { hooks: [{ type: 'command', command: 'make lint' }] };
  settings.hooks.Stop.push(own);
  box.write(SETTINGS, { ...settings, model: 'x' });
  box.write('CLAUDE.md', `Above\n${box.read('CLAUDE.md')}Below\n`);
  box.write('.claude/commands/session-start.md', 'edited\n');
  const sessions = box.snapshot('sessions');

  expect(uninstall(box.guard()).leftAlone).toMatchObject([{ path: '.claude/commands/session-start.md' }]);
  expect(box.read(SETTINGS)).toBe(`${JSON.stringify({ hooks: { Stop: [own] }, model: 'x' }, null, 2)}\n`);
  expect(box.read('CLAUDE.md')).toBe('Above\n# Mine\nBelow\n');
  expect(box.snapshot('.claude/commands')).toEqual({ 'session-start.md': 'edited\n' });
  expect(box.snapshot('sessions')).toEqual(sessions);
  expect(box.activeIds()).toEqual([id]);
});

test('a file linked under two names gets one section, and keeps its mode', async () => {
  const box = project(PROJECTS.links);
  fs.chmodSync(box.path('AGENTS.md'), 0o600);
  await init(box.guard(), { hosts: ALL_HOSTS });
  expect(box.read('AGENTS.md').match(/session-guard:begin/g)).toHaveLength(1);
  expect(fs.readlinkSync(box.path('CLAUDE.md'))).toBe('AGENTS.md');
  expect(fs.statSync(box.path('AGENTS.md')).mode & 0o777).toBe(0o600);
});
