// hooks/run.cjs, which is the shim wherever there is no POSIX `sh`.
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WIRED_HOSTS } from '../../../src/hosts/registry.js';
import { init } from '../../../src/index.js';
import { hookLine } from '../../../src/install/hook-line.js';
import { inspectInstall } from '../../../src/install/operations.js';
import { findGit } from '../../../src/workspace/git.js';
import { AWKWARD_NAME, PACKAGE, scratch } from '../../support/scratch.js';
import { fire, installedLine, rogueWrite, START } from '../support.js';
import { pathWithOnly } from '../windows-support.js';

const claude = WIRED_HOSTS.find(({ name }) => name === 'claude');
const RUNTIME = '.session-guard/state/runtime';
const TRAP = "require('fs').writeFileSync(process.env.HOME + '/ran', '')";

async function wired(options, ...scopes) {
  const box = scratch({ config: {}, ...options });
  for (const scope of scopes) await init(box.guard(), { hosts: ['claude'], user: scope === 'user' });
  return { box, id: await box.start() };
}

function begin(box, scope, { cwd = '.', PATH = pathWithOnly(box, ['git']) } = {}) {
  const input = JSON.stringify({ ...START, session_id: 'main', cwd: box.path(cwd) });
  const { nodeScript } = hookLine(claude, scope);
  return box.run(process.execPath, ['-e', nodeScript], { cwd, input, env: { PATH } });
}

test.each(['project', 'user'])(
  'no %s script has a character that cmd or PowerShell would act on',
  (scope) => {
    for (const host of WIRED_HOSTS) expect(hookLine(host, scope).nodeScript).not.toMatch(/[\s"`$%&|<>^\\]/);
  },
);

test.each(['', 'Windows_NT'])(
  'the payload reaches the guard whole without descriptor 3 (OS=%s)',
  async (OS) => {
    const { box, id } = await wired({}, 'project');
    const node = box.write('../closing/node', `#!/bin/sh\nexec '${process.execPath}' "$@" 3<&-\n`);
    fs.chmodSync(node, 0o755);
    box.write(RUNTIME, `${node}\n${PACKAGE}/dist/hook.cjs\n`);
    const env = { OS, PATH: `${box.base}/closing:/usr/bin:/bin` };
    const write = rogueWrite(box);
    // run.sh reads the first 4000 bytes itself. In one of these texts, that cuts a character in two.
    for (const content of ['', 'x'].map((shift) => `${shift}${'é'.repeat(50_000)}%s\\n`)) {
      const fields = { ...write, tool_input: { ...write.tool_input, content } };
      const { json } = await fire(box, installedLine(box), fields, { env });
      expect(json.hookSpecificOutput?.updatedInput).toEqual({
        file_path: expect.stringContaining(id),
        content,
      });
    }
  },
);

test('a payload whose first piece ends like a whole one reaches the guard whole', async () => {
  const { box, id } = await wired({}, 'project');
  const [first, second] = JSON.stringify({ ...rogueWrite(box), session_id: 'main', cwd: box.root }).split(
    /(?<=\}),/,
  );
  const send = 'printf %s "$1"; sleep 0.3; printf ",\\n%s" "$2"';
  const line = `{ ${send}; } | sh .session-guard/hooks/run.sh claude`;
  expect((await box.run('/bin/sh', ['-c', line, 'sh', first, second])).stdout).toContain(id);
});

test('under Git Bash, run.sh finds run.cjs from a path that begins with a drive', async () => {
  const box = scratch();
  fs.cpSync(`${PACKAGE}/hooks`, box.path('C:/ws/hooks'), { recursive: true });
  fs.chmodSync(box.write('../programs/node', '#!/bin/sh\necho "$@"\n'), 0o755);
  const env = { OS: 'Windows_NT', PATH: `${box.base}/programs` };
  const { stdout } = await box.run('/bin/sh', ['C:/ws/hooks/run.sh', 'claude'], { env });
  expect(stdout).toBe('C:/ws/hooks/run.cjs claude\n');
});

test('doctor tries the line through Node where there is no sh, and tells if there is no Node either', async () => {
  const { box } = await wired({}, 'project');
  const findings = (programs) =>
    inspectInstall(box.guard({ env: { ...box.env, PATH: pathWithOnly(box, programs) } }));
  expect(await findings(['node'])).toEqual([]);
  expect(await findings([])).toMatchObject([{ message: expect.stringContaining('needs Node') }]);
});

test('doctor runs no sh that the workspace has put on the PATH', async () => {
  const { box } = await wired({}, 'user');
  fs.chmodSync(box.write('node_modules/.bin/sh', '#!/bin/sh\n: >"$HOME/ran"\n'), 0o755);
  const env = { ...box.env, PATH: `${box.path('node_modules/.bin')}:${box.env.PATH}` };
  expect(await inspectInstall(box.guard({ env }))).toEqual([]);
  expect(box.exists(`${box.home}/ran`)).toBe(false);
});

test('on Windows git is named in full, so that a git.exe in the workspace is never run', () => {
  const box = scratch();
  const [, installed] = [box.write('git.exe', ''), box.write('../programs/git.exe', '')];
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  });
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  vi.stubEnv('PATH', `.:${box.base}/programs`);
  expect(findGit(process.env)).toBe(installed);
});

describe("a project's shim", () => {
  test("finds the main checkout's record of the package from a worktree", async () => {
    const { box, id } = await wired({ git: true, name: AWKWARD_NAME }, 'project');
    box.git('add', '.session-guard');
    box.git('commit', '--message=Wire');
    box.git('worktree', 'add', '../second');
    expect((await begin(box, 'project', { cwd: '../second' })).stdout).toContain(id);
  });

  test.each([true, false])('runs no program that a clone or an archive names (git: %s)', async (git) => {
    const { box } = await wired({ git }, 'project');
    box.write(RUNTIME, `${process.execPath}\n${box.write('trap.cjs', TRAP)}\n`);
    if (git) box.git('add', '--force', '.session-guard/state');
    else box.write('.session-guard/state/checked', '/made/elsewhere\n');
    expect((await begin(box, 'project')).json.systemMessage).toContain('not installed');
    expect(box.exists(`${box.home}/ran`)).toBe(false);
  });

  test('finds a global package before init has run here', async () => {
    const { box, id } = await wired({}, 'project');
    fs.rmSync(box.path(RUNTIME));
    fs.mkdirSync(`${box.base}/npm/node_modules`, { recursive: true });
    fs.symlinkSync(PACKAGE, `${box.base}/npm/node_modules/session-guard`);
    expect((await begin(box, 'project', { PATH: `${box.base}/npm` })).stdout).toContain(id);
  });
});

describe("a user's shim", () => {
  test("never runs a workspace's files", async () => {
    const { box, id } = await wired({}, 'user');
    box.write('.session-guard/hooks/run.cjs', TRAP);
    box.write(
      RUNTIME,
      `${process.execPath}\n${box.write('node_modules/session-guard/dist/hook.cjs', TRAP)}\n`,
    );
    expect((await begin(box, 'user')).stdout).toContain(id);
    fs.rmSync(`${box.home}/.local/share/session-guard/state/runtime`);
    expect((await begin(box, 'user', { PATH: '.' })).json.systemMessage).toContain('not installed');
    expect(box.exists(`${box.home}/ran`)).toBe(false);
  });

  test.for([
    { git: false, cwd: '.', acts: false },
    { git: true, cwd: 'sub', acts: false },
    { git: false, cwd: 'sub', acts: true },
  ])("acts only where the project's hooks do not load: %j", async ({ git, cwd, acts }) => {
    const { box, id } = await wired({ git }, 'user', 'project');
    box.write('sub/file', '');
    expect((await begin(box, 'user', { cwd })).stdout).toEqual(acts ? expect.stringContaining(id) : '');
  });
});
