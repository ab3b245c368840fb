// Plays a mix of tool calls through a client's hooks, and makes the changes to files that the calls would have made.
import fs from 'node:fs';
import { callMix, runsBuildTool } from './call-mix.js';
import { serverPid } from './caller.js';
import { fileName } from './checkout.js';
import { emptyNode, ratioRow, scaled } from './measure.js';

const WARM_UP_CALLS = 30;
const CALLS_PER_BASELINE = 15;
/** One in so many runs of a build tool rewrites this many files, and one in so many writes makes a new file. */
const [BUILDS_PER_REWRITE, FILES_REWRITTEN, WRITES_PER_NEW_FILE] = [3, 3, 5];
const KINDS = { read: 'a read', write: 'a write', shell: 'a shell call' };

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** They go on from one client's mix to the next, so that each makes changes of its own. */
const counts = { calls: 0, picks: 0, builds: 0, writes: 0 };

async function timed(run) {
  const began = performance.now();
  const result = await run();
  return { ms: performance.now() - began, result };
}

/** A call for bench/clients.js, with the `change` that its tool makes, if any. */
function toolCall({ root, files, options }, { kind, command, bytes = 500 }) {
  const someFile = () => `${root}/${fileName((++counts.picks * 7919) % files)}`;
  if (kind === 'read') return { tool: 'read', path: someFile() };
  if (kind === 'shell') {
    const rewrites = runsBuildTool(command) && ++counts.builds % BUILDS_PER_REWRITE === 0;
    const rewrite = () => {
      for (let count = 0; count < FILES_REWRITTEN; count++) fs.appendFileSync(someFile(), '// formatted\n');
    };
    const line = command.replaceAll('<ws>', root).replaceAll('<home>', options.env.HOME);
    return { tool: 'bash', command: line, change: rewrites ? rewrite : undefined };
  }
  const content = `// ${++counts.writes}\n`.padEnd(bytes, 'export const added = true;\n');
  if (counts.writes % WRITES_PER_NEW_FILE === 0) {
    const path = `${root}/src/new-${counts.writes}.ts`;
    return { tool: 'write', path, content, change: () => fs.writeFileSync(path, content) };
  }
  const [path, oldText] = [someFile(), 'export const value30 '];
  const newText = `${content}\n${oldText}`;
  const change = () => fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace(oldText, newText));
  return { tool: 'edit', path, oldText, newText, change };
}

/** The milliseconds of all the call's hooks, and whether it changed a file. */
export async function playCall(checkout, client, given) {
  const call = { ...toolCall(checkout, given), id: `toolu_${++counts.calls}` };
  const before = await timed(() => client.before(call));
  if (!before.result) return { ms: before.ms, changed: false };
  call.change?.();
  return { ms: before.ms + (await timed(() => client.after(call))).ms, changed: Boolean(call.change) };
}

function recordedChanges({ root }) {
  const log = `${root}/.git/session-guard/.changes/log`;
  const days = fs.existsSync(log) ? fs.readdirSync(log) : [];
  return days.flatMap((day) => fs.readFileSync(`${log}/${day}`, 'utf8').trim().split('\n')).length;
}

/** `targets` may hold a most for the `mean` and for each kind of call. It fails if a change went unrecorded. */
export async function playMix(scratch, checkout, client, mix, label, targets) {
  const calls = mix.slice(0, scaled(mix.length, 30));
  serverPid(checkout.options);
  for (const call of callMix().slice(0, WARM_UP_CALLS)) await playCall(checkout, client, call);
  const [node, nodeTimes, played] = [emptyNode(scratch), [], []];
  const recordedBefore = recordedChanges(checkout);
  for (const [index, call] of calls.entries()) {
    if (index % CALLS_PER_BASELINE === 0) nodeTimes.push((await timed(node.run)).ms);
    played.push({ kind: call.kind, ...(await playCall(checkout, client, call)) });
  }
  const [made, recorded] = [
    played.filter(({ changed }) => changed).length,
    recordedChanges(checkout) - recordedBefore,
  ];
  if (recorded < made) throw new Error(`${label}: ${recorded} of ${made} changes were recorded.`);

  const row = (work, some, most) =>
    ratioRow(`${label}: ${work}`, mean(some.map(({ ms }) => ms)), mean(nodeTimes), 'empty Node', most);
  return [
    row(`all hooks of a call, mean of ${calls.length}`, played, targets.mean),
    ...Object.entries(KINDS).map(([kind, work]) =>
      row(
        work,
        played.filter((call) => call.kind === kind),
        targets[kind],
      ),
    ),
  ];
}
