import fs from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { init, uninstall } from '../../src/index.js';
import { AWKWARD_NAME, PACKAGE, scratch } from '../support/scratch.js';

const hosts = ['claude', 'codex', 'gemini', 'opencode', 'qwen'];
const TOML = '.codex/config.toml';
const THEIRS = '# mine\nmodel = "gpt"\n\n[mcp_servers.other]\ncommand = "x" # theirs\n';

test.for([
  ['nothing', {}],
  ['empty files', { '.mcp.json': '{ "mcpServers": { } }', [TOML]: '', '.gemini/settings.json': '{}\n' }],
  [
    'other servers',
    { '.mcp.json': '{\n\t// mine\n\t"mcpServers": {"other": {"command": "x"},}\n}', [TOML]: THEIRS },
  ],
  [
    'a BOM, CRLF and no last newline',
    { '.mcp.json': '\ufeff{\r\n  "a": 1\r\n}', [TOML]: `\ufeff${THEIRS.trim().replaceAll('\n', '\r\n')}` },
  ],
])('init --mcp over %s is safe to repeat, and uninstall gives back every byte', async ([, files]) => {
  const box = scratch();
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  const before = box.snapshot();
  expect((await init(box.guard(), { hosts, mcp: true })).leftAlone).toEqual([]);
  const wired = box.snapshot();
  for (const name of [
    '.mcp.json',
    TOML,
    '.gemini/settings.json',
    '.opencode/opencode.json',
    '.qwen/settings.json',
  ]) {
    expect(wired[name]).toContain('session-guard mcp');
    expect(wired[name]).not.toContain(PACKAGE);
  }
  await init(box.guard(), { hosts, mcp: true });
  await init(box.guard(), { hosts });
  expect(box.snapshot()).toEqual(wired);
  uninstall(box.guard());
  expect(box.snapshot()).toEqual(before);
});

test("with --user it goes into each client's own settings, wherever a variable has put them", async () => {
  const box = scratch();
  const server = { command: 'session-guard', args: ['mcp'] };
  for (const [env, file] of [
    [{}, '.claude.json'],
    [{ CLAUDE_CONFIG_DIR: `${box.home}/moved` }, 'moved/.claude.json'],
  ]) {
    const guard = box.guard({ env: { ...box.env, ...env } });
    const before = box.snapshot(box.home);
    await init(guard, { hosts, mcp: true, user: true });
    expect(box.readJson(`${box.home}/${file}`).mcpServers).toEqual({ 'session-guard': server });
    expect(parse(box.read(`${box.home}/${TOML}`)).mcp_servers['session-guard']).toEqual(server);
    uninstall(guard, { user: true });
    expect(box.snapshot(box.home)).toEqual(before);
  }
});

test.for([
  ['.mcp.json', '{"mcpServers":{"session-guard":{"command":"mine"}}}', 'theirs'],
  ['.mcp.json', '{"mcpServers":[]}', 'unfit'],
  ['.mcp.json', '{"mcpServers":', 'unfit'],
  [TOML, '[mcp_servers."session-guard"]\ncommand = "mine"\n', 'theirs'],
  [TOML, 'mcp_servers = { other = { command = "x" } }\n', 'unfit'],
  [TOML, 'model = \n', 'unfit'],
])('%s holding %j is reported and kept', async ([name, text, cause]) => {
  const box = scratch();
  box.write(name, text);
  const { leftAlone } = await init(box.guard(), { hosts: ['claude', 'codex'], mcp: true });
  expect(leftAlone).toMatchObject([{ path: name, cause }]);
  uninstall(box.guard());
  expect(box.snapshot()).toEqual({ [name]: text });
});

test.for([
  ['a later table', '\n[projects."/project"]\ntrust_level = "trusted"\n', false],
  ['a setting of our server', 'enabled = false\n', true],
])('uninstall loses nothing of %s', async ([, added, stays]) => {
  const box = scratch();
  await init(box.guard(), { hosts: ['codex'], mcp: true });
  fs.appendFileSync(box.path(TOML), added);
  const edited = box.read(TOML);
  expect(uninstall(box.guard()).leftAlone).toHaveLength(Number(stays));
  expect(box.read(TOML)).toBe(stays ? edited : added);
});

test("a project's entry finds the project's own install, from a subfolder too", async () => {
  const box = scratch({ name: AWKWARD_NAME, git: true });
  expect((await box.cli(['init', '--host', 'claude', '--mcp'])).stdout).toContain('.mcp.json');
  fs.chmodSync(box.write('node_modules/.bin/session-guard', '#!/bin/sh\necho "ran $*"\n'), 0o755);
  box.write('sub/keep', '');
  const { command, args } = box.readJson('.mcp.json').mcpServers['session-guard'];
  expect((await box.run(command, args, { cwd: 'sub', env: { PATH: '/usr/bin:/bin' } })).stdout).toBe(
    'ran mcp\n',
  );
});
