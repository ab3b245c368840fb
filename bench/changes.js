// What the record of changes costs: in the hooks of a mix of tool calls, and in its own commands.
import fs from 'node:fs';
import { callMix, runsBuildTool } from './call-mix.js';
import { checkoutWith, fileName, storeHistory } from './checkout.js';
import { cli, emptyNode, inScratch, interleave, peakMegabytes, ratioRow } from './measure.js';

const WARM_UP_CALLS = 30;
const MOST_CALLS_AT_20_000 = 300;
/** One in so many runs of a build tool rewrites this many files, and one in so many writes makes a new file. */
const [BUILDS_PER_REWRITE, FILES_REWRITTEN, WRITES_PER_NEW_FILE] = [3, 3, 5];

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function timed(run) {
  const began = performance.now();
  const output = run();
  return { ms: performance.now() - began, output };
}

/** Returns a function that plays one call, and gives the milliseconds of its hooks. It counts the changes made. */
function playerIn({ root, call, files, options }) {
  const counts = { picks: 0, builds: 0, writes: 0, changes: 0 };
  const someFile = () => `${root}/${fileName((++counts.picks * 7919) % files)}`;
  const hook = (event, tool, input) => {
    const { prepare, run } = call(event, tool, input);
    const payload = prepare();
    const result = timed(() => run(payload));
    if (/not being recorded|too large to look/.test(result.output)) throw new Error(result.output);
    return result;
  };
  const around = (tool, input, change) => {
    const before = hook('PreToolUse', tool, input);
    if (before.output.includes('"deny"')) return before.ms;
    change?.();
    if (change) counts.changes++;
    return before.ms + hook('PostToolUse', tool, input).ms;
  };
  const rewrite = () => {
    for (let count = 0; count < FILES_REWRITTEN; count++) fs.appendFileSync(someFile(), '// formatted\n');
  };
  const players = {
    // The guard has no hook after a read.
    read: () => hook('PreToolUse', 'Read', { file_path: someFile() }).ms,
    write({ bytes = 500 }) {
      const text = `// ${++counts.writes}\n`.padEnd(bytes, 'export const added = true;\n');
      if (counts.writes % WRITES_PER_NEW_FILE === 0) {
        const file_path = `${root}/src/new-${counts.writes}.ts`;
        return around('Write', { file_path, content: text }, () => fs.writeFileSync(file_path, text));
      }
      const file_path = someFile();
      const old = fs.readFileSync(file_path, 'utf8');
      const old_string = 'export const value30 ';
      const input = { file_path, old_string, new_string: `${text}\n${old_string}` };
      return around('Edit', input, () =>
        fs.writeFileSync(file_path, old.replace(old_string, input.new_string)),
      );
    },
    shell({ command }) {
      const rewrites = runsBuildTool(command) && ++counts.builds % BUILDS_PER_REWRITE === 0;
      const line = command.replaceAll('<ws>', root).replaceAll('<home>', options.env.HOME);
      return around('Bash', { command: line }, rewrites ? rewrite : undefined);
    },
  };
  return { play: (given) => players[given.kind](given), counts };
}

export function measureMix(scratch, files, calls, most) {
  const checkout = checkoutWith(scratch, `files-${files}`, files);
  const { play, counts } = playerIn(checkout);
  for (const call of callMix().slice(0, WARM_UP_CALLS)) play(call);
  const [node, nodeTimes] = [emptyNode(scratch), []];
  const played = calls.map((call, index) => {
    if (index % 3 === 0) nodeTimes.push(timed(node.run).ms);
    return { ...call, ms: play(call) };
  });
  const log = `${checkout.root}/.git/session-guard/.changes/log`;
  const lines = fs
    .readdirSync(log)
    .flatMap((day) => fs.readFileSync(`${log}/${day}`, 'utf8').trim().split('\n'));
  if (lines.length < counts.changes)
    throw new Error(`${lines.length} of ${counts.changes} changes were recorded.`);

  const size = `${files.toLocaleString('en')} files`;
  const row = (work, kind, target) => {
    const times = played.filter((call) => !kind || call.kind === kind).map(({ ms }) => ms);
    return ratioRow(`${size}: ${work}`, mean(times), mean(nodeTimes), 'empty Node', target);
  };
  const seconds = checkout.startMs / 1000;
  return [
    row(`all hooks of a call, mean of ${calls.length}`, undefined, most),
    row('a read', 'read', 0.25),
    row('a write, both hooks', 'write'),
    row('a shell call, both hooks', 'shell'),
    { work: `${size}: first snapshot`, figure: `${seconds.toFixed(1)} s`, target: '< 5 s', met: seconds < 5 },
  ];
}

export function measureCommands(scratch, rounds = 7) {
  const checkout = checkoutWith(scratch, 'history', 2000, 50);
  storeHistory(checkout);
  const command = (argsFor, expect) => ({
    prepare: argsFor,
    run: (args) => cli(args, checkout.options),
    expect,
  });
  const { node, ...commands } = interleave(
    {
      node: emptyNode(scratch),
      '`changes`': command(() => ['changes'], /file-\d+/),
      '`changes <path>`': command(() => ['changes', fileName(7)], /file-7\b/),
      '`changes --agent`': command(() => ['changes', '--agent', 'agent-70-of'], /file-\d+/),
      '`blame`': command(() => ['blame', fileName(7), '--json'], /"claude-agent-/),
      '`undo <path>`': command((round) => ['undo', fileName(100 + round), '--json'], /"restored":\s*\[\s*"/),
    },
    rounds,
  );
  const rows = Object.entries(commands).map(([name, ms]) =>
    ratioRow(`${name}, 100,000 changes stored`, ms, node, 'empty Node', 10),
  );
  return [...rows, measureReport(scratch, checkout)];
}

function measureReport({ base }, { options }) {
  const args = ['report', '--changes', '--out', `${base}/report.html`];
  const { ms, output: megabytes } = timed(() => peakMegabytes(args, options));
  return {
    work: '`report --changes`, 100,000 changes stored',
    figure: `${Math.round(ms)} ms, ${megabytes} MB`,
    target: '≤ 5000 ms',
    met: ms <= 5000,
  };
}

export function run({ folder }) {
  const calls = callMix(folder);
  return inScratch((scratch) => [
    ...measureMix(scratch, 2000, calls, 1.3),
    ...measureMix(scratch, 20_000, calls.slice(0, MOST_CALLS_AT_20_000), 3),
    ...measureCommands(scratch),
  ]);
}
