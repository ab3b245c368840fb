// Single hooks, with and without the hook server, through the line that `init` writes into Claude Code's settings.
import fs from 'node:fs';
import { caller } from './support/caller.js';
import {
  cli,
  emptyNode,
  inScratch,
  interleave,
  PACKAGE,
  ratioRow,
  scaled,
  workspaceWith,
} from './support/measure.js';

const SILENT = /^$/;

function guarded(scratch, name, sessions, events) {
  const root = workspaceWith(scratch, name, sessions);
  const options = { cwd: root, env: scratch.env };
  cli(['init', '--host', 'claude'], options);
  const id = cli(['ensure', 'bench'], options).trim();
  const event = JSON.stringify({
    at: new Date().toISOString(),
    type: 'wrote',
    agent: 'earlier',
    path: 'src/app.ts',
  });
  fs.appendFileSync(`${root}/sessions/${id}/events.jsonl`, `${event}\n`.repeat(events));
  return caller(scratch, root, `${root}/.claude/settings.json`);
}

function unguarded(scratch) {
  cli(['init', '--user', '--host', 'claude'], { cwd: scratch.base, env: scratch.env });
  return caller(scratch, workspaceWith(scratch, 'unguarded', 0), `${scratch.env.HOME}/.claude/settings.json`);
}

function callsIn({ root, call }) {
  const write = (name, content = 'export {};\n'.repeat(50)) => ({ file_path: `${root}/${name}`, content });
  const search = { command: 'grep -rn "TODO" src 2>/dev/null | head -20' };
  return {
    judged: {
      redirect: call(
        'PreToolUse',
        'Write',
        (round) => write(`sessions/rogue/artifacts/${round}.md`),
        /updatedInput/,
      ),
      refusal: call('PreToolUse', 'Write', write('sessions/rogue/metadata.json'), /deny/),
      'project write, before': call('PreToolUse', 'Write', write('src/app.ts'), SILENT),
      'project write, after, with its record': call('PostToolUse', 'Write', write('src/app.ts'), SILENT),
      'refused shell command': call(
        'PreToolUse',
        'Bash',
        { command: 'mkdir -p sessions/rogue/{a,b}' },
        /deny/,
      ),
    },
    reading: {
      'command that only reads, before': call('PreToolUse', 'Bash', search, SILENT),
      'command that only reads, after': call('PostToolUse', 'Bash', search, SILENT),
      read: call('PreToolUse', 'Read', { file_path: `${root}/src/app.ts` }, SILENT),
    },
    write,
  };
}

export function run() {
  return inScratch((scratch) => {
    const serverless = { ...scratch, env: { ...scratch.env, SESSION_GUARD_SERVER: 'off' } };
    const [small, large] = [
      guarded(scratch, 'small', 10, 10),
      guarded(scratch, 'large', scaled(10_000), scaled(100_000)),
    ];
    const [few, many] = [callsIn(small), callsIn(large)];
    const all = ({ judged, reading }, prefix = '') =>
      Object.fromEntries(
        Object.entries({ ...judged, ...reading }).map(([name, call]) => [prefix + name, call]),
      );
    const jq = `bash '${PACKAGE}bench/support/jq-guard.sh'`;
    const ms = interleave({
      node: emptyNode(scratch),
      jq: small.call('PreToolUse', 'Write', few.write('sessions/rogue/a.md'), /deny/, jq),
      ...all(few),
      ...all(many, 'large '),
      ...all(callsIn(guarded(serverless, 'serverless', 10, 10)), 'off '),
      unguarded: callsIn(unguarded(scratch)).judged['project write, before'],
    });
    // Apart, since a parent that holds such payloads starts every process more slowly.
    const big = 'a line of an ordinary source file, about this long;\n'.repeat(200_000);
    const heavy = interleave(
      {
        node: emptyNode(scratch),
        passed: small.call('PreToolUse', 'Write', few.write('src/big.ts', big), SILENT),
        redirected: small.call(
          'PreToolUse',
          'Write',
          few.write('sessions/rogue/big.md', big),
          /updatedInput/,
        ),
      },
      15,
    );

    const against = (work, name, most) => ratioRow(work, ms[name], ms.node, 'empty Node', most);
    const names = Object.keys(all(few));
    const [worst] = names.toSorted((a, b) => ms[`large ${b}`] / ms[b] - ms[`large ${a}`] / ms[a]);
    return [
      against('baseline: empty Node', 'node'),
      against('baseline: bash, grep and jq', 'jq'),
      ...names.map((name) => against(`hook: ${name}`, name)),
      against('hook: a write in an unguarded workspace', 'unguarded'),
      ...names.map((name) => against(`hook with the server off: ${name}`, `off ${name}`, 2.2)),
      ratioRow(
        `hook: 10,000 sessions and 100,000 events (worst case: ${worst})`,
        ms[`large ${worst}`],
        ms[worst],
        '10 sessions',
        1.1,
      ),
      ...['passed', 'redirected'].map((name) =>
        ratioRow(`hook: 10 MB payload, ${name}`, heavy[name], heavy.node, 'empty Node', 4),
      ),
    ];
  });
}
