// Upgrading the package leaves the release's hook lines, shims and plugin in place until someone runs `init`.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { closeout, init, start, uninstall } from '../../src/index.js';
import { payloadOf } from '../hosts/payloads.js';
import { PROTOCOLS } from '../hosts/protocols.js';
import { pathWithoutPackage } from '../install/support.js';
import { PACKAGE, scratch } from '../support/scratch.js';
import { frozen } from './frozen.js';

const SETTINGS = {
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
};
const PLUGIN = {
  project: '.opencode/plugins/session-guard.js',
  user: '.config/opencode/plugins/session-guard.js',
};
const ROGUE = 'sessions/current/artifacts/a.md';

/** A workspace with an active session, wired by the release's `init`. */
async function upgraded(scope) {
  const box = scratch({ git: true, config: {} });
  const top = scope === 'user' ? box.home : box.root;
  for (const [name, text] of Object.entries(frozen(`installed-${scope}`)))
    box.write(
      `${top}/${name}`,
      text.replace('<node>\n<package>', () => `${process.execPath}\n${PACKAGE}`),
    );
  const { id } = (await start(box.guard(), 'work')).session;
  return { box, id, top };
}

describe.each(['project', 'user'])("the release's %s install", (scope) => {
  test.each(Object.keys(SETTINGS))('briefs, redirects, refuses and records for %s', async (host) => {
    const { box, id, top } = await upgraded(scope);
    const { hooks } = box.readJson(`${top}/${SETTINGS[host]}`);
    // With no executable to fall back on, the shim must find the bundle where the release recorded it.
    const env = { PATH: pathWithoutPackage(box) };
    const { hear, withInput } = PROTOCOLS[host];
    const payload = (name, swaps) => payloadOf(host, name, box.root, swaps);
    const warnings = [];
    async function send(sent) {
      const {
        hooks: [{ command }],
      } = hooks[sent.hook_event_name].find(({ matcher = '' }) =>
        new RegExp(matcher).test(sent.tool_name ?? sent.source),
      );
      const { code, stdout, stderr } = await box.sh(command, { input: JSON.stringify(sent), env });
      expect([code, stderr]).toEqual([0, '']);
      const answer = JSON.parse(stdout || '{}');
      expect(answer.systemMessage ?? '').not.toMatch(/not (being )?guard/);
      warnings.push(answer.systemMessage);
      return hear(answer);
    }

    expect((await send(payload('start'))).context).toContain(id);
    expect(await send(payload('before-shell'))).toEqual({});
    expect((await send(payload('before-shell', { pwd: 'rm -rf sessions' }))).refusal).toBeTruthy();

    const { input } = await send(payload('before-write', { 'a.md': ROGUE }));
    expect(JSON.stringify(input)).toContain(`sessions/${id}/artifacts/a.md`);
    box.write(`sessions/${id}/artifacts/a.md`, 'hello\n');
    await send(withInput(payload('after-write'), input));
    expect(box.events(id, 'wrote')).toMatchObject([{ path: expect.stringMatching(/artifacts\/a\.md$/) }]);

    // The old shim decides from today's state files whether a call may be skipped.
    await closeout(box.guard(), { id });
    const second = (await start(box.guard(), 'second')).session.id;
    await send(payload('before-shell'));
    expect(box.events(second, 'joined')).toHaveLength(1);
    expect(warnings.join().match(/the wiring is from another release/g)).toHaveLength(1);
  });

  test('briefs, redirects, refuses and sets variables through its OpenCode plugin', async () => {
    const { box, id, top } = await upgraded(scope);
    // The plugin runs in this process, and hands the guard this process's environment.
    for (const [name, value] of Object.entries({ ...box.env, PATH: pathWithoutPackage(box) }))
      vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    const copy = box.write(path.join(box.base, 'plugin.mjs'), box.read(`${top}/${PLUGIN[scope]}`));
    const { SessionGuard } = await import(pathToFileURL(copy));
    const client = { session: { get: async () => ({ data: { id: 'main' } }) } };
    const plugin = await SessionGuard({ client, directory: box.root });
    const before = (tool, args) =>
      plugin['tool.execute.before']({ tool, sessionID: 'main', callID: tool }, { args });

    const [system, env, args] = [[], {}, { filePath: box.path(ROGUE), content: 'hello\n' }];
    await plugin['experimental.chat.system.transform']({ sessionID: 'main' }, { system });
    expect(system.join()).toContain(id);
    await plugin['shell.env']({ sessionID: 'main' }, { env });
    expect(env.ACTIVE_SESSION_ID).toBe(id);
    await before('write', args);
    expect(args.filePath).toBe(box.path(`sessions/${id}/artifacts/a.md`));
    await before('bash', { command: 'pwd' });
    await expect(before('bash', { command: 'rm -rf sessions' })).rejects.toThrow('session');
    await plugin.dispose();
    expect(box.events(id, 'left')).toHaveLength(1);
  });

  test('is brought up to date by init, with no hook doubled', async () => {
    const [old, fresh] = [await upgraded(scope), scratch({ git: true, config: {} })];
    const options = { user: scope === 'user', hosts: [...Object.keys(SETTINGS), 'opencode'] };
    for (const box of [old.box, fresh]) await init(box.guard(), options);
    const freshTop = scope === 'user' ? fresh.home : fresh.root;
    for (const file of Object.values(SETTINGS))
      expect(old.box.readJson(`${old.top}/${file}`), file).toEqual(fresh.readJson(`${freshTop}/${file}`));
    expect(old.box.read(`${old.top}/${PLUGIN[scope]}`)).toBe(fresh.read(`${freshTop}/${PLUGIN[scope]}`));
  });

  test('is taken out by uninstall', async () => {
    const { box, top } = await upgraded(scope);
    await uninstall(box.guard(), { user: scope === 'user' });
    const wiring = Object.keys(frozen(`installed-${scope}`)).filter((name) => !name.includes('/state/'));
    expect(wiring.filter((name) => box.exists(`${top}/${name}`))).toEqual([]);
  });
});
