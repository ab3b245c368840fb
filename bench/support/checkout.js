// Guarded git checkouts for the suites that play a mix of calls.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { caller } from './caller.js';
import { cli, execute } from './measure.js';

const LINES = 60;
const FILES_IN_FOLDER = 20;
const DAY_MS = 24 * 3_600_000;

export const fileName = (index) => `src/part-${Math.floor(index / FILES_IN_FOLDER)}/file-${index}.ts`;

/** A file of about 2 kB after this many edits, each of which rewrote one line. */
export function fileText(index, edits = 0) {
  const line = (_, at) => `export const value${at} = '${index} ${at < edits ? 'edited' : 'first'}';\n`;
  return Array.from({ length: LINES }, line).join('');
}

/** Commits this many files, leaves each with `edits` edits, and starts a conversation, which takes the first snapshot. */
export function checkoutWith(scratch, name, files, edits = 0) {
  const root = `${scratch.base}/${name}`;
  const options = { cwd: root, env: scratch.env };
  const git = (...args) =>
    execute(
      'git',
      ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args],
      options,
    );
  const writeAll = (count) => {
    for (let index = 0; index < files; index++) {
      const file = `${root}/${fileName(index)}`;
      if (index % FILES_IN_FOLDER === 0) fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, fileText(index, count));
    }
  };
  writeAll(0);
  git('init', '--quiet');
  cli(['init', '--host', 'claude,opencode,pi'], options);
  const commitAll = () => {
    git('-c', 'core.bigFileThreshold=1', 'add', '--all');
    git('commit', '--quiet', '--message=Work');
  };
  commitAll();
  if (edits > 0) writeAll(edits);
  cli(['ensure', 'bench'], options);
  const head = git('rev-parse', 'HEAD').trim();
  const began = performance.now();
  const conversation = caller(scratch, root, `${root}/.claude/settings.json`);
  awaitFirstSnapshot(root);
  return { ...conversation, files, edits, options, head, commitAll, snapshotMs: performance.now() - began };
}

/** In a large checkout, a process of its own takes it. */
function awaitFirstSnapshot(root) {
  for (;;) {
    const state = fs.readFileSync(`${root}/.git/session-guard/.changes/checkouts/main/state`, 'utf8');
    const { delegatedAt, slowUntil } = JSON.parse(/\{.*\}$/.exec(state)?.[0] ?? '{"delegatedAt":1}');
    if (slowUntil) throw new Error('The guard gave up on the first snapshot.');
    if (!delegatedAt) return;
    execute('sleep', ['0.1']);
  }
}

/** Stores the checkout's edits, with every version's bytes, as the work of 200 agents over ten days. */
export function storeHistory({ root, files, edits, options, head }) {
  const store = `${root}/.git/session-guard/.changes`;
  const [blobs, versions, days] = [[], [], new Map()];
  const stored = (text) => {
    blobs.push(`blob\ndata ${text.length}\n${text}\n`);
    return `100644:${createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex')}`;
  };
  const [count, now] = [files * edits, Date.now()];
  for (let number = 0; number < count; number++) {
    const index = number % files;
    const before = versions[index] ?? stored(fileText(index));
    versions[index] = stored(fileText(index, Math.floor(number / files) + 1));
    const at = new Date(now - (1 - number / count) * 10 * DAY_MS).toISOString();
    const change = {
      id: createHash('sha1').update(String(number)).digest('hex').slice(0, 12),
      at,
      certainty: 'named',
      agent: `claude-agent-${Math.floor((number / count) * 200)}-of-200`,
      tool: 'Edit',
      session: 'session-20240101-000000-earlier-work',
      head,
      files: [{ path: fileName(index), before, after: versions[index] }],
    };
    const day = at.slice(0, 10);
    days.set(day, `${days.get(day) ?? ''}${JSON.stringify(change)}\n`);
  }
  execute('git', [`--git-dir=${store}`, 'fast-import', '--quiet'], { ...options, input: blobs.join('') });
  for (const [day, lines] of days) fs.appendFileSync(`${store}/log/${day}.jsonl`, lines);
}
