import childProcess from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLIENTS, WIRED_HOSTS } from '../../src/hosts/registry.js';
import { doctor, init, status, uninstall } from '../../src/index.js';
import { judgeVersion } from '../../src/install/checks/rules.js';
import { frozen } from '../release/frozen.js';
import { PACKAGE, scratch } from '../support/scratch.js';
import { installPackage, installProgram, link, runsOf } from './clients-on-path.js';

const RECEIPT = '.session-guard/hooks/receipt.json';
const problems = (box, options) => status(box.guard(options)).problems;

async function wired(...hosts) {
  const box = scratch();
  await init(box.guard(), { hosts });
  return box;
}

function wiredByRelease(scope = 'project') {
  const box = scratch({ config: {} });
  for (const [name, text] of Object.entries(frozen(`installed-${scope}`))) {
    const file = `${scope === 'user' ? box.home : box.root}/${name}`;
    box.write(
      file,
      text.replace('<node>\n<package>', () => `${process.execPath}\n${PACKAGE}`),
    );
  }
  // As init leaves it. A state that is open to others counts as unpacked from an archive.
  if (scope === 'project') fs.chmodSync(box.path('.session-guard/state'), 0o700);
  return box;
}

describe("a client's version", () => {
  test('is served for every pinned client that init wires', () => {
    const { dependencies } = JSON.parse(fs.readFileSync(`${PACKAGE}/test/clients/pinned/package.json`));
    for (const { name } of WIRED_HOSTS) {
      const { program } = CLIENTS.find((client) => client.name === name);
      const pins = program.packages.flatMap((one) => dependencies[one] ?? []);
      expect(pins, name).not.toEqual([]);
      for (const pin of pins) expect(judgeVersion(program, pin), name).toBe('served');
    }
  });

  test.for([
    ['0.131.0', 'Upgrade Codex to 0.144.6 or later.'],
    ['0.99.0', 'Upgrade Codex to 0.144.6 or later.'],
    ['1.0.0-alpha.1', expect.stringContaining('Upgrade session-guard')],
    ['0.144.6', undefined],
    ['0.1000.0', undefined],
    ['0.0.0-dev', undefined],
  ])('%s of Codex', async ([version, remedy]) => {
    const box = await wired('codex');
    installPackage(box, 'codex', '@openai/codex', version);
    expect(problems(box)).toMatchObject(remedy ? [{ code: 'client-unsupported', remedy }] : []);
    if (version !== '0.0.0-dev') expect(runsOf(box)).toBe(0);
  });

  test('is looked at again after an upgrade, and doctor agrees', async () => {
    const box = await wired('codex');
    installPackage(box, 'codex', '@openai/codex', '0.169.1');
    expect(problems(box)).toEqual([]);
    box.write('../lib/node_modules/@openai/codex/package.json', { name: '@openai/codex', version: '1.0.0' });
    expect(problems(box)).toMatchObject([{ message: expect.stringContaining('Codex 1.0.0') }]);
    expect(await doctor(box.guard())).toMatchObject(problems(box));
    expect(problems(box, { env: { ...box.env, AI_AGENT: '1' } })[0]).not.toHaveProperty('remedy');
  });

  test('is no concern if the client is not wired', async () => {
    const box = await wired('gemini');
    installPackage(box, 'codex', '@openai/codex', '0.1.0');
    expect(problems(box)).toEqual([]);
  });

  test("is read from the path of an installer's copy", async () => {
    const box = await wired('claude');
    link(box, installProgram(box, `${box.home}/.local/share/claude/versions/1.0.88`), 'claude');
    expect(problems(box)).toMatchObject([{ message: expect.stringContaining('Claude Code 1.0.88') }]);
    expect(runsOf(box)).toBe(0);
  });

  test('is asked of a bare program away from the workspace, and daily once it is served', async () => {
    const box = await wired('codex');
    installProgram(box, '../bin/codex', `echo "$PWD $PATH" >'${box.base}/seen'; cat '${box.base}/version'`);
    box.write('../version', 'codex-cli 0.100.0');
    const env = { ...box.env, PATH: `${box.root}/tools:.:${box.env.PATH}` };
    expect(problems(box, { env })).toMatchObject([{ code: 'client-unsupported' }]);
    box.write('../version', 'codex-cli 0.170.0');
    const runsAfter = (hours) => {
      expect(problems(box, { env, now: () => new Date(Date.now() + hours * 3_600_000) })).toEqual([]);
      return runsOf(box);
    };
    expect([0, 2, 25].map(runsAfter)).toEqual([2, 2, 3]);
    expect(box.read('../seen')).toMatch(new RegExp(`^/ ${box.base}/bin:`));
  });

  test('is not waited for if the program hangs', async () => {
    const box = await wired('codex');
    installProgram(box, '../bin/codex', 'exec sleep 600');
    const { spawnSync } = childProcess;
    const spy = vi.spyOn(childProcess, 'spawnSync');
    onTestFinished(() => spy.mockRestore());
    // The same run, with a tenth of the patience.
    spy.mockImplementation((file, args, options) =>
      spawnSync(
        file,
        args,
        args[0] === '--version' ? { ...options, timeout: options.timeout / 10 } : options,
      ),
    );
    for (const _ of [1, 2]) expect(problems(box)).toEqual([]);
    expect(spy.mock.calls.filter(([, args]) => args[0] === '--version')).toHaveLength(1);
  });

  test('is never asked of a program that the repository supplies', async () => {
    const box = scratch({ git: true });
    box.write('app/.session-guard/config.json', {});
    const cwd = box.path('app');
    await init(box.guard({ cwd }), { hosts: ['codex'] });
    for (const folder of ['app', 'app/tools', 'node_modules/.bin']) installProgram(box, `${folder}/codex`);
    fs.symlinkSync(box.path('app/tools'), box.path('../linked'));
    link(box, box.path('app/codex'), 'codex');
    const PATH = `:.:tools:${cwd}/tools:${box.root}/node_modules/.bin:${box.base}/linked:${box.env.PATH}`;
    for (const command of ['status', 'doctor'])
      expect((await box.cli([command], { cwd, env: { PATH } })).code).toBe(0);
    expect(runsOf(box)).toBe(0);
  });
});

describe('wiring from another release', () => {
  test.for(['project', 'user'])(
    "the last release's %s wiring is reported until its remedy is run",
    async (scope) => {
      const box = wiredByRelease(scope);
      installPackage(box, 'opencode', '@opencode/cli', '2.2.5');
      const found = (await box.cli(['status', '--json'])).json.problems;
      expect(found).toMatchObject([
        { code: 'hooks-outdated', message: expect.stringContaining('from another release') },
      ]);
      const codes = (await doctor(box.guard())).map(({ code }) => code);
      expect(codes).toEqual(['hooks-outdated']);
      await box.sh(found[0].remedy.replace('Run: ', ''));
      expect((await box.cli(['status', '--json'])).json.problems).toEqual([]);
    },
  );

  test('newer wiring calls for an upgrade, and only if it differs', async () => {
    const box = await wired('codex');
    box.write(RECEIPT, { ...box.readJson(RECEIPT), version: '99.0.0' });
    await init(box.guard());
    expect([box.readJson(RECEIPT).version, problems(box)]).toEqual(['99.0.0', []]);
    fs.appendFileSync(box.path('.session-guard/hooks/run.sh'), '# newer\n');
    const newer = [
      { code: 'hooks-newer', remedy: expect.stringMatching(/^Upgrade session-guard to 99\.0\.0/) },
    ];
    expect(problems(box)).toMatchObject(newer);
    expect(await doctor(box.guard())).toMatchObject(newer);
  });

  test('init leaves newer wiring as it is, until it has been uninstalled', async () => {
    const box = await wired('codex');
    box.write(RECEIPT, { ...box.readJson(RECEIPT), version: '99.0.0' });
    fs.appendFileSync(box.path('.session-guard/hooks/run.sh'), '# newer\n');
    const before = box.snapshot();
    await expect(init(box.guard())).rejects.toMatchObject({
      code: 'newer-format',
      message: expect.stringContaining('from session-guard 99.0.0'),
    });
    expect(box.snapshot()).toEqual(before);
    uninstall(box.guard());
    await init(box.guard(), { hosts: ['codex'] });
    expect(problems(box)).toEqual([]);
  });

  test("a plugin that a formatter has rewritten is reported once it is an older release's", async () => {
    const plugin = '.opencode/plugins/session-guard.js';
    const reformat = (box) => box.write(plugin, box.read(plugin).replaceAll('  ', '\t'));
    const [current, old] = [await wired('opencode'), wiredByRelease()];
    for (const box of [current, old]) {
      reformat(box);
      await init(box.guard());
    }
    expect(problems(current)).toEqual([]);
    const found = problems(old);
    expect(found).toMatchObject([{ code: 'hooks-outdated', message: expect.stringContaining(plugin) }]);
    expect(await doctor(old.guard())).toMatchObject(found);
    await old.sh(found[0].remedy.replace('Run: ', ''));
    expect(problems(old)).toEqual([]);
  });

  test('a receipt in a newer format calls for an upgrade', async () => {
    const box = await wired('codex');
    box.write(RECEIPT, { format: 2 });
    expect(problems(box)).toMatchObject([{ code: 'hooks-newer' }]);
  });
});

test('status is silent with every host wired, and then loads no second bundle', async () => {
  const box = await wired(...WIRED_HOSTS.map(({ name }) => name));
  const spy = box.write(
    '../spy.cjs',
    "process.on('exit', () => console.error(Object.keys(require.cache).join()))",
  );
  const run = (command) => box.cli([command, '--json'], { env: { NODE_OPTIONS: `--require ${spy}` } });
  const runs = [await run('statusline'), await run('status'), await run('status')];
  expect(runs.map(({ stderr }) => stderr.includes('check-wiring'))).toEqual([false, true, false]);
  expect(runs.slice(1).map(({ json }) => json.problems)).toEqual([[], []]);
});
