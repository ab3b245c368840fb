import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME, scratch } from '../../support/scratch.js';
import { fire, installedLine, pathWithoutPackage, rogueWrite, START } from '../support.js';

const SHIM = '.session-guard/hooks/run.sh';
const SILENT = { code: 0, stdout: '', stderr: '' };

async function wired(options, ...args) {
  const box = scratch(options);
  await box.cli(['init', '--host', 'claude', ...args]);
  return box;
}

test.for([
  ['missing', (box) => fs.rmSync(box.path(SHIM))],
  ['not valid sh', (box) => box.write(SHIM, '<<<<<<< HEAD\nif (\n')],
])('with a shim that is %s, the line exits 0 and warns at the start only', async ([, spoil]) => {
  const box = await wired();
  spoil(box);
  const started = await fire(box, installedLine(box), START);
  expect([started.code, started.json.systemMessage]).toEqual([0, expect.stringContaining('not guarding')]);
  const write = rogueWrite(box);
  write.tool_input.content = '"SessionStart"'.repeat(50_000);
  expect(await fire(box, installedLine(box), write)).toMatchObject({ code: 0, stdout: '' });
});

test('a clone without the package blocks no tool, and warns once', async () => {
  const box = await wired();
  fs.rmSync(box.path('.session-guard/state'), { recursive: true });
  const env = { PATH: pathWithoutPackage(box) };
  const answers = [];
  for (const fields of [START, rogueWrite(box), rogueWrite(box)]) {
    const { code, stdout } = await fire(box, installedLine(box), fields, { env });
    expect(code).toBe(0);
    if (stdout.trim()) answers.push(JSON.parse(stdout));
  }
  expect(answers).toEqual([{ systemMessage: expect.stringContaining('session-guard') }]);
});

describe('user scope', () => {
  const userLine = (box) => installedLine(box, `${box.home}/.claude/settings.json`);

  test("never runs a workspace's files", async () => {
    const box = await wired({ config: {} }, '--user');
    const id = await box.start();
    box.write(SHIM, 'touch "$HOME/ran"\n');
    box.write(
      'node_modules/session-guard/dist/hook.cjs',
      "require('fs').writeFileSync(process.env.HOME + '/ran', '')",
    );
    expect((await fire(box, userLine(box), START)).stdout).toContain(id);
    fs.rmSync(`${box.home}/.local/share/session-guard/state/runtime`);
    await fire(box, userLine(box), START, { env: { PATH: pathWithoutPackage(box) } });
    expect(box.exists(`${box.home}/ran`)).toBe(false);
  });

  test.for([
    { git: false, launch: '.', acts: false },
    { git: true, launch: 'sub', acts: false },
    { git: false, launch: 'sub', acts: true },
  ])("acts only where the project's hooks do not load: %j", async ({ git, launch, acts }) => {
    const box = await wired({ git, name: AWKWARD_NAME }, '--user');
    await box.cli(['init']);
    box.write('sub/file', '');
    const id = await box.start();
    const answer = await fire(box, userLine(box), START, { launch });
    expect(answer).toMatchObject(acts ? { stdout: expect.stringContaining(id) } : SILENT);
  });
});
