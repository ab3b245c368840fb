// Eight agents at once on three files. Hooks, `sed` and scripts are real processes, and some hooks are killed.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { blame } from '../../src/index.js';
import { effort } from '../support/effort.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

const FILES = ['src/routes.js', 'src/store.js', 'src/view.js'];
const NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const ACTIONS = ['edit', 'sed', 'edit', 'script', 'dialog', 'killed', 'test', 'sedAndTest', 'edit', 'denied'];

const anchorOf = (name) => `  // steps of ${name}`;
const START = [...NAMES, 'person'].map((name) => `function ${name}() {\n${anchorOf(name)}\n}\n`).join('\n');

test.each(
  effort({
    brief: [[true, 2]],
    full: [
      [true, 30],
      [false, 8],
    ],
  }),
)(
  'no named owner is wrong, and every reported edit has its writer (server: %s)',
  async (server, rounds) => {
    const box = scratch({ git: true, server, config: { history: false } });
    for (const file of FILES) box.write(file, START);
    box.write('../generate.sh', 'sed -i "$1" "$2"\n');
    box.git('add', '--all');
    box.git('commit', '--quiet', '--message=Files');
    await box.cli(['init', '--host', 'claude']);
    const shim = box.path('.session-guard/hooks/run.sh');

    /** The true writer of each line, and whether an edit tool reported it. */
    const written = new Map();
    const turns = new Map(FILES.map((file) => [file, Promise.resolve()]));
    const openSeds = new Map(FILES.map((file) => [file, 0]));
    /** Writes to one file take turns, or one would be lost. The calls around them overlap freely. */
    const inTurn = (file, write) => turns.set(file, turns.get(file).then(write)).get(file);

    async function play(name, index) {
      const send = async (input, env) => (await box.run('sh', [shim, 'claude'], { input, env })).stdout;
      const agent = claudeAgent(box, { conversation: name, send });
      const doomed = claudeAgent(box, {
        conversation: name,
        async send(input, env) {
          const hook = box.spawn('node', [`${PACKAGE}/dist/hook.cjs`, 'claude'], { input, env });
          await sleep(Math.random() * 400);
          hook.child.kill('SIGKILL');
          await hook.done;
        },
      });
      for (let round = 0; round < rounds; round++) {
        const action = ACTIONS[(index + round * 7) % ACTIONS.length];
        const file = FILES[(index + round) % FILES.length];
        const [anchor, line] = [anchorOf(name), `  run('${name}', ${round});`];
        const script = `s|${anchor}$|&\\n${line.replaceAll("'", '\\x27')}|`;
        const commands = {
          sed: `sed -i '${script}' ${file}`,
          sedAndTest: `sed -i '${script}' ${file} && sh -c 'node --version'`,
          script: `sh ../generate.sh '${script}' ${file}`,
          test: 'node --version',
        };
        const command = commands[action];
        const call = {
          tool_use_id: `toolu_${name}${round}`,
          ...(command
            ? { tool_name: 'Bash', tool_input: { command } }
            : {
                tool_name: 'Edit',
                tool_input: {
                  file_path: box.path(file),
                  old_string: `${anchor}\n`,
                  new_string: `${anchor}\n${line}\n`,
                },
              }),
        };
        const insert = (after, text) =>
          box.write(file, box.read(file).replace(`${after}\n`, `${after}\n${text}\n`));

        if (action === 'sed') openSeds.set(file, openSeds.get(file) + 1);
        expect((await agent.event('PreToolUse', call)).permissionDecision).toBeUndefined();
        if (action === 'dialog' || action === 'denied') {
          await agent.event('Notification', { notification_type: 'permission_prompt' });
          // Nothing can tell a save from a `sed` that is running on the same file at that moment.
          await inTurn(
            file,
            () => openSeds.get(file) > 0 || insert(anchorOf('person'), `  save('${name}', ${round});`),
          );
          await sleep(Math.random() * 200);
        }
        if (action === 'denied') {
          await agent.event('PostToolBatch', { tool_calls: [call] });
          continue;
        }
        await inTurn(file, () => (command ? box.run('sh', ['-c', command]) : insert(anchor, line)));
        if (action !== 'test') written.set(line, { agent: agent.id, isEdit: !command });
        await (action === 'killed' ? doomed : agent).event('PostToolUse', { ...call, tool_response: {} });
        if (action === 'sed') openSeds.set(file, openSeds.get(file) - 1);
      }
      return agent;
    }

    await claudeAgent(box, { conversation: 'a' }).event('SessionStart');
    const agents = await Promise.all(NAMES.map(play));
    for (const { id } of agents)
      await claudeAgent(box, { conversation: id.replace('claude-', '') }).event('Stop');

    const lines = FILES.flatMap((file) => blame(box.guard(), file));
    const shown = ({ text, agent, certainty }) => `${text.trim()} ${certainty} ${agent}`;
    expect(lines.filter(({ text }) => written.has(text))).toHaveLength(written.size);
    const isWrong = ({ text, agent }) => agent !== written.get(text)?.agent;
    expect(lines.filter((line) => line.certainty === 'named' && isWrong(line)).map(shown)).toEqual([]);
    const edited = lines.filter(({ text }) => written.get(text)?.isEdit);
    expect(edited.filter((line) => line.certainty !== 'named' || isWrong(line)).map(shown)).toEqual([]);
  },
  300_000,
);
