import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME, PACKAGE, scratch } from '../../support/scratch.js';
import { agentSdk, SDK } from '../rigs/agent-sdk.js';
import { expectASubagent, expectTheStory, guarded, play } from '../story.js';

const { shell, write } = agentSdk;
const claims = async (box) => (await box.cli(['claims', '--json'])).json.claims;
const agents = (box, id, type) => box.events(id, type).map(({ agent }) => agent);
const CLAIM = shell('session-guard claim "src/**"');

describe('the Claude Agent SDK', () => {
  test('keeps to the session', () => expectTheStory(agentSdk, { name: AWKWARD_NAME }));
  test('keeps a subagent in the session', () => expectASubagent(agentSdk));

  test.each([[[]], [['project', 'local']]])(
    "with the settings %j, acts once on each event, beside the program's own hooks and variables",
    async (settingSources) => {
      const { box, id } = await guarded(['claude']);
      const program = `
        const own = async ({ tool_name }) => (console.log('own hook', tool_name), {});
        const env = { ...process.env, OWN: 'mine' };
        for await (const message of query({ prompt, options: { ...options, env, hooks: { PreToolUse: [{ hooks: [own] }] } } }));`;
      const show = shell('echo "[$ACTIVE_SESSION_ID $OWN $SCRIPTED]"');
      const main = [
        show,
        CLAIM,
        shell(`rm -r sessions/${id}`),
        async () => `Holding ${(await claims(box)).length}`,
      ];
      const env = { CLAUDE_ENV_FILE: box.write(`${box.base}/own.sh`, 'export SCRIPTED=kept\n') };
      const run = await play(agentSdk, box, { program, settingSources, env, scripts: { main } });

      expect(run.saw('main', 0).split(`${id}/artifacts`)).toHaveLength(2);
      expect(run.saw('main', 1)).toContain(`[${id} mine kept]`);
      expect(run.stdout).toBe('own hook Bash\n'.repeat(3));
      for (const type of ['joined', 'refused', 'left']) expect(box.events(id, type), type).toHaveLength(1);
      expect((await box.cli(['history', 'search', 'Holding 1'])).stdout).toContain('Holding 1');
      expect(await claims(box)).toEqual([]);
      expect(fs.readdirSync(box.env.TMPDIR).filter((name) => name.startsWith('session-guard'))).toEqual([]);
    },
  );

  test('keeps queries that run side by side apart, and ends each one that fails', async () => {
    const { box, id } = await guarded(['claude']);
    const program = `
      const { options: guarded, end } = agentSdkHooks({ ...options, maxTurns: 2 });
      async function first() {
        try {
          for await (const message of sdk.query({ prompt: 'SCRIPT:first', options: guarded }));
        } finally {
          await end();
        }
      }
      async function second() {
        for await (const message of query({ prompt: 'SCRIPT:second', options }))
          if (JSON.stringify(message).includes('is claimed by')) throw new Error('gave up');
      }
      for (const { status } of await Promise.allSettled([first(), second()])) console.log(status);`;
    const once = (isSo, step) => async () => {
      await expect.poll(isSo, { timeout: 120_000, interval: 500 }).toBe(true);
      return step;
    };
    const scripts = {
      first: [CLAIM, once(() => box.events(id, 'left').length === 1, shell('true')), shell('true')],
      second: [
        shell('session-guard claim "docs/**"'),
        once(async () => (await claims(box)).length === 2, write('src/app.js', 'export {};\n')),
      ],
    };
    const run = await play(agentSdk, box, { program, scripts });

    expect(run.stdout).toBe('rejected\nrejected\n');
    expect(box.exists('src/app.js')).toBe(false);
    expect(new Set(agents(box, id, 'joined')).size).toBe(2);
    expect(agents(box, id, 'left').sort()).toEqual(agents(box, id, 'joined').sort());
    expect(await claims(box)).toEqual([]);
  });

  test("fits the SDK's types under strict TypeScript, as do the guide's examples", async () => {
    const box = scratch();
    for (const [name, folder] of Object.entries({
      'session-guard': PACKAGE,
      '@anthropic-ai/claude-agent-sdk': SDK,
      '@types': `${PACKAGE}/node_modules/@types`,
    })) {
      fs.mkdirSync(box.path('node_modules', name, '..'), { recursive: true });
      fs.symlinkSync(folder, box.path('node_modules', name));
    }
    const guide = fs.readFileSync(`${PACKAGE}/docs/guides/agent-sdk.md`, 'utf8');
    const examples = [...guide.matchAll(/```ts\n(.*?)```/gs)].map(([, code], at) =>
      box.write(`guide-${at}.mts`, code),
    );
    const checks = box.write(
      'checks.mts',
      `import { type Options, query } from '@anthropic-ai/claude-agent-sdk';
      import { agentSdkHooks, guardQuery } from 'session-guard';
      declare const own: Options;
      export const all: Options[] = [
        agentSdkHooks().options,
        agentSdkHooks(own).options,
        agentSdkHooks({ maxTurns: 1 }).options,
        agentSdkHooks<Options>({ permissionMode: 'plan', hooks: { Stop: [{ hooks: [async ({ cwd }) => ({ reason: cwd })] }] } }).options,
        { ...agentSdkHooks({ cwd: '.' }).options, permissionMode: 'plan' },
      ];
      export const same: typeof query = guardQuery(query);
      // @ts-expect-error
      guardQuery(query)({ prompt: '', options: { maxTurns: 'one' } });
      // @ts-expect-error
      export const wrong: Options = agentSdkHooks({ maxTurns: 'one' }).options;`,
    );
    const flags =
      '--noEmit --strict --exactOptionalPropertyTypes --skipLibCheck --module nodenext --target es2023';
    const tsc = await box.run(`${PACKAGE}/node_modules/.bin/tsc`, [...flags.split(' '), checks, ...examples]);
    expect(examples).toHaveLength(2);
    expect([tsc.stdout, tsc.code]).toEqual(['', 0]);
  });
});
