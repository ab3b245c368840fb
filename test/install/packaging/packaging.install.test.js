import fs from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PACKAGE, scratch } from '../../support/scratch.js';
import { fire, installedLine, rogueWrite, START } from '../support.js';
import { npm, publish, withoutCheckout } from './npm.js';

let source;
beforeAll(() => {
  source = publish();
});
afterAll(() => source && fs.rmSync(source.folder, { recursive: true, force: true }));

const LOCAL_BIN = 'PATH="$PWD/node_modules/.bin:$PATH"';

async function succeeds(box, script) {
  const { code, stdout, stderr } = await box.sh(`set -e; ${LOCAL_BIN}; ${script}`);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function expectRedirect(box) {
  const { json } = await fire(box, installedLine(box), rogueWrite(box));
  expect(json.hookSpecificOutput.updatedInput.file_path).toContain(box.activeIds()[0]);
}

test.for([
  ['tarball', '--save-dev'],
  ['tarball', '--global'],
  ['git URL', '--save-dev'],
  ['git URL', '--global'],
])('the main job runs from the %s, installed with %s', async ([way, flag]) => {
  const box = withoutCheckout(scratch({ git: true }));
  await npm(box, 'install', flag, source[way]);
  // Installing over an earlier copy is how a global one is upgraded.
  if (flag === '--global') await npm(box, 'install', flag, source[way]);
  await succeeds(box, 'session-guard init; session-start parent');
  const [id] = box.activeIds();
  await succeeds(box, '! session-start second');
  await expectRedirect(box);
  await succeeds(box, `session-guard exec -- sh -c 'echo a >"$SESSION_ARTIFACTS_DIR/notes/a.txt"'`);
  expect(await succeeds(box, 'session-guard recall parents')).toContain('session-summary.md');
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  expect(await succeeds(box, `echo '${ping}' | session-guard mcp`)).toContain('"name":"recall"');
  await succeeds(box, `session-closeout ${id}; session-guard uninstall`);
  expect(box.readJson(`sessions/${id}/metadata.json`).status).toBe('completed');
  expect(box.read(`.swarm/backups/${id}.json`)).toContain('notes/a.txt');
  expect(box.sessionIds()).toEqual([id]);
});

test('it installs where no SQLite binary fits and none can be built, and only recall is missing', async () => {
  const box = withoutCheckout(scratch({ git: true }));
  const sqlite = '../other/package/node_modules/@photostructure/sqlite';
  await succeeds(box, `mkdir ../other; tar -xzf '${source.tarball}' -C ../other; rm -r ${sqlite}/prebuilds`);
  box.write(`${sqlite}/binding.gyp`, 'no build');
  await succeeds(box, 'tar -czf ../other.tgz -C ../other package');
  // With a folder for Node's headers, node-gyp downloads none before it fails.
  box.env.npm_config_nodedir = box.env.TMPDIR;
  await npm(box, 'install', '--global', '../other.tgz');
  await succeeds(box, 'session-guard init; session-start parent; session-guard history search parent');
  await expectRedirect(box);
  expect(await box.cli(['recall', 'parent'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('recall needs SQLite, which cannot load here'),
  });
});

test('the hooks outlive an upgrade and a move, and block nothing once the package is gone', async () => {
  const box = withoutCheckout(scratch({ git: true }));
  await npm(box, 'install', source.tarball);
  await succeeds(box, 'session-guard init; session-start parent');

  const newer = `${box.base}/newer`;
  await succeeds(box, `mkdir ../newer; tar -xzf '${source.tarball}' -C ../newer`);
  box.write(`${newer}/package/package.json`, {
    ...box.readJson(`${newer}/package/package.json`),
    version: '99.0.0',
  });
  await succeeds(box, 'tar -czf ../newer.tgz -C ../newer package');
  await npm(box, 'install', '../newer.tgz');
  expect(await succeeds(box, 'session-guard --version')).toBe('99.0.0\n');
  await expectRedirect(box);

  fs.renameSync(box.root, `${box.base}/moved`);
  box.root = `${box.base}/moved`;
  await expectRedirect(box);

  await npm(box, 'uninstall', 'session-guard');
  await npm(box, 'install', '--global', source.tarball);
  await expectRedirect(box);

  await npm(box, 'uninstall', '--global', 'session-guard');
  const started = await fire(box, installedLine(box), START);
  expect([started.code, Object.keys(started.json)]).toEqual([0, ['systemMessage']]);
  const written = await fire(box, installedLine(box), rogueWrite(box));
  expect(written).toMatchObject({ code: 0, stdout: expect.not.stringContaining('hookSpecificOutput') });
});

test('a fresh TypeScript project compiles and runs against the library', async () => {
  const box = withoutCheckout(scratch());
  const { devDependencies: versions } = JSON.parse(fs.readFileSync(`${PACKAGE}/package.json`, 'utf8'));
  await npm(
    box,
    'install',
    source.tarball,
    ...['typescript', '@types/node'].map((name) => `${name}@${versions[name]}`),
  );
  box.write('tsconfig.json', { compilerOptions: { strict: true, module: 'NodeNext', target: 'ES2022' } });
  box.write(
    'main.ts',
    `import { GuardError, openGuard, start } from 'session-guard';
const guard = openGuard();
const id: string = (await start(guard, 'typed')).session.id;
// @ts-expect-error A topic is text.
export const misuse = () => start(guard, 1);
const second = await start(guard, 'again').catch((error) => error instanceof GuardError && error.code);
console.log(id, second);
`,
  );
  expect(await succeeds(box, 'tsc; node main.js')).toBe(`${box.activeIds()[0]} session-active\n`);
});

test('the tarball holds the licence, the plugin, and shims that can be run', async () => {
  const box = scratch();
  await succeeds(
    box,
    `tar -xzf '${source.tarball}'; cd package/hooks; test -x session-guard.sh -a -x agent-spawn -a -x pre-write`,
  );
  const files = Object.keys(box.snapshot('package'));
  const shipped = [
    'LICENSE',
    'dist/THIRD-PARTY-NOTICES.txt',
    'dist/page/page.js',
    '.claude-plugin/plugin.json',
    'plugin/hooks.json',
    'dist/config.schema.json',
  ];
  expect(files).toEqual(expect.arrayContaining(shipped));
  expect(files.filter((file) => /^(test|src)\//.test(file))).toEqual([]);
});
