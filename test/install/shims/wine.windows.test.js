// Windows Node and cmd, with no `sh` and no git.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { init } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import { onWindows, useWine } from '../../support/wine.js';
import { ALL_HOSTS } from '../support.js';
import { windowsLine } from '../windows-support.js';

const inWine = useWine();
const NAME = "My Drive/it's é & co";
const ROGUE = 'sessions\\current\\artifacts\\größe 日本.md';
const MIXED_SEPARATORS = /Z:\\[^"\n]*\\ws[^\s"]*\//;
const START = { hook_event_name: 'SessionStart', source: 'startup' };

function windowsScratch(options) {
  const box = scratch(options);
  return { box, windows: inWine(box) };
}

function started(windows) {
  expect(windows.cli(['start', 'work'])).toMatchObject({ code: 0, stderr: '' });
  return windows.box.activeIds()[0];
}

const payload = (windows, fields) => JSON.stringify({ session_id: 'main', cwd: windows.root, ...fields });
const patch = (file) => ({
  hook_event_name: 'PreToolUse',
  tool_name: 'apply_patch',
  tool_input: { command: `*** Begin Patch\n*** Add File: ${file}\n+é\n*** End Patch\n` },
});

/** As Codex starts cmd: the line in one pair of quotes, with none escaped. */
function throughCmd(windows, line, fields, options) {
  const input = payload(windows, fields);
  return windows.run(['cmd.exe', '/C', `"${line}"`], { input, verbatim: true, ...options });
}

test('init writes what it writes on Linux, and uninstall takes it out', async () => {
  const [{ box, windows }, linux] = [windowsScratch({ name: NAME }), scratch()];
  const hosts = ALL_HOSTS.flatMap((host) => ['--host', host]);
  expect(windows.cli(['init', ...hosts])).toMatchObject({ code: 0 });
  await init(linux.guard(), { hosts: ALL_HOSTS });
  const committed = (place) => Object.entries(place.snapshot()).filter(([name]) => !name.includes('/state/'));
  expect(Object.fromEntries(committed(box))).toEqual(Object.fromEntries(committed(linux)));

  expect(windows.cli(['uninstall']).code).toBe(0);
  expect(committed(box)).toEqual([]);
});

test('doctor tries the hooks without sh', () => {
  const { box, windows } = windowsScratch({ name: NAME });
  windows.cli(['init', '--host', 'claude']);
  const problems = () => windows.cli(['doctor', '--json']).json.problems.map(({ code }) => code);
  // There is no git to record changes with.
  expect(problems()).toEqual(['changes-off']);
  box.write('.session-guard/state/runtime', '');
  expect(problems()).toContain('hooks-not-firing');
});

test('of six starts at once, one wins', () => {
  const { box, windows } = windowsScratch();
  const starts = [...'abcdef'].map((topic) => ({ argv: windows.cliArgv(['start', topic]) }));
  const results = windows.together(starts);
  expect(results.map(({ code }) => code).sort(), JSON.stringify(results)).toEqual([0, 1, 1, 1, 1, 1]);
  expect([box.sessionIds().length, box.activeIds().length]).toEqual([1, 1]);
  for (const { stdout, stderr } of results) expect(stdout + stderr).not.toMatch(MIXED_SEPARATORS);
});

test.each([[[]], [['--user']]])('the line that init %j installs redirects a write under cmd', (scope) => {
  const { box, windows } = windowsScratch({ name: NAME, config: {} });
  windows.cli(['init', '--host', 'codex', ...scope]);
  const id = started(windows);
  box.write('a b/file', '');
  const line = windowsLine(box, 'codex', scope.length > 0 ? box.home : box.root);
  const shouted = `${windows.root.toUpperCase()}\\${ROGUE}`;
  const answer = throughCmd(windows, line, patch(shouted), { cwd: 'a b' });
  expect(answer).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/^[ -~]+$/) });
  expect(answer.json.hookSpecificOutput.updatedInput.command).toContain(
    `\\sessions\\${id}\\artifacts\\größe 日本.md\n+é`,
  );
});

test("Qwen Code's line briefs under cmd, although Node escapes its quotes on the way", () => {
  const { box, windows } = windowsScratch({ name: NAME });
  windows.cli(['init', '--host', 'qwen']);
  const id = started(windows);
  const argv = ['cmd.exe', '/d', '/s', '/c', windowsLine(box, 'qwen')];
  const answer = windows.run(argv, { input: payload(windows, START) });
  expect(answer).toMatchObject({ code: 0, stderr: '' });
  expect(answer.json.hookSpecificOutput.additionalContext).toContain(id);
});

test('under cmd, a clone without the package or without Node has its calls let through', async () => {
  const { box, windows } = windowsScratch();
  await init(box.guard(), { hosts: ['codex'] });
  fs.rmSync(box.path('.session-guard/state'), { recursive: true });
  const line = windowsLine(box, 'codex');
  expect(throughCmd(windows, line, START).json.systemMessage).toContain('not installed');
  for (const env of [{}, { PATH: 'C:\\windows\\system32' }])
    expect(throughCmd(windows, line, patch(ROGUE), { env })).toMatchObject({ code: 0, stdout: '' });
});

test("a PowerShell command is judged by Windows's paths", () => {
  const { box, windows } = windowsScratch();
  windows.cli(['init', '--host', 'codex']);
  const id = started(windows);
  const shell = (command) => ({
    argv: ['cmd.exe', '/C', `"${windowsLine(box, 'codex')}"`],
    input: payload(windows, { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } }),
    verbatim: true,
  });
  const commands = [
    `Remove-Item -Recurse '${windows.root.toLowerCase()}\\SESSIONS\\${id}'`,
    'cd .session-guard; Set-Content .\\config.json x',
    `Set-Content sessions\\${id}\\artifacts\\a.md x; npm test > $null`,
  ];
  const refused = expect.stringContaining('"deny"');
  expect(windows.together(commands.map(shell)).map(({ stdout }) => stdout)).toEqual([refused, refused, '']);
});

test("a client's plugin reaches the guard, and runs no node.exe of the workspace", () => {
  const { box, windows } = windowsScratch({ config: {} });
  windows.cli(['init', '--user', '--host', 'opencode']);
  const id = started(windows);
  fs.writeFileSync(box.path('node.exe'), 'not a program');
  const plugin = box.write(
    '../plugin.mjs',
    box.read(`${box.home}/.config/opencode/plugins/session-guard.js`),
  );
  const client = box.write(
    '../client.mjs',
    `import { SessionGuard } from './${path.basename(plugin)}';
    const hooks = await SessionGuard({ client: {}, directory: process.cwd() });
    const system = [];
    await hooks['experimental.chat.system.transform']({ sessionID: 'main' }, { system });
    console.log(system.join());`,
  );
  const { stdout } = windows.run([windows.node, onWindows(client)]);
  expect(stdout).toContain(`${windows.root}\\sessions\\${id}\\artifacts\\`);
  expect(stdout).not.toMatch(MIXED_SEPARATORS);
});

test('a session is promoted from, closed out, deleted and restored', () => {
  const { box, windows } = windowsScratch();
  const said = [];
  const cli = (...args) => {
    const { code, stdout, stderr } = windows.cli(args);
    expect(code, stdout + stderr).toBe(0);
    said.push(stdout + stderr);
  };
  cli('start', 'work');
  const [id] = box.activeIds();
  const notes = `sessions/${id}/artifacts/notes/größe.md`;
  box.write(notes, 'é\r\n');
  cli('promote', notes.replaceAll('/', '\\'), 'docs\\size.md');
  cli('status');
  cli('closeout', id);
  expect(box.activeIds()).toEqual([]);
  fs.rmSync(box.path('sessions', id), { recursive: true });
  cli('restore', id);
  cli('resume', id);
  cli('uninstall');
  expect([box.read(notes), box.read('docs/size.md'), box.activeIds()]).toEqual(['é\r\n', 'é\r\n', [id]]);
  expect(said.join('\n')).not.toMatch(MIXED_SEPARATORS);
});

test('a session is paused although another process has its metadata open for a moment', () => {
  const { box, windows } = windowsScratch();
  const id = started(windows);
  const reader = box.write(
    '../reader.cjs',
    `const fs = require('node:fs');
    const held = fs.openSync('sessions/${id}/metadata.json');
    const pause = require('node:child_process').spawn(process.execPath, process.argv.slice(2), { stdio: 'inherit' });
    const watch = setInterval(() => {
      if (!fs.existsSync('.session-guard/state/intent.json')) return;
      clearInterval(watch);
      setTimeout(() => fs.closeSync(held), 500);
    }, 5);
    pause.on('exit', (code) => process.exit(code));`,
  );
  const [, ...pause] = windows.cliArgv(['pause', id]);
  expect(windows.run([windows.node, onWindows(reader), ...pause])).toMatchObject({ code: 0, stderr: '' });
  expect(box.activeIds()).toEqual([]);
});
