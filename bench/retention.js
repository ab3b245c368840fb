// What a long undo and a prune cost another agent's hooks, and whether searching the log beats parsing it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkoutWith, fileName, fileText, storeHistory } from './support/checkout.js';
import { CLI, cli, execute, inScratch, interleave, PACKAGE, ratioRow, scaled } from './support/measure.js';

const UNDONE_FILES = scaled(20_000);

/** Edits one file again and again while a program runs. Gives the slowest hook, and checks every edit's owner. */
async function editDuring({ root, call, options }, args) {
  const [name, hooks] = ['by-another.ts', []];
  const file_path = `${root}/${name}`;
  let edits = 0;
  const edit = () => {
    const old = fs.existsSync(file_path) ? fs.readFileSync(file_path, 'utf8') : '';
    const content = `${old}export const edit${++edits} = true;\n`;
    for (const event of ['PreToolUse', 'PostToolUse']) {
      const { prepare, run } = call(event, 'Write', { file_path, content });
      const began = performance.now();
      run(prepare());
      hooks.push(performance.now() - began);
      if (event === 'PreToolUse') fs.writeFileSync(file_path, content);
    }
  };
  edit();
  hooks.length = 0;

  const began = performance.now();
  const child = spawn(process.execPath, args, { ...options, stdio: 'ignore' });
  const exited = once(child, 'exit');
  while (child.exitCode === null && child.signalCode === null) {
    edit();
    await sleep(50);
  }
  const [code] = await exited;
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}.`);
  const seconds = (performance.now() - began) / 1000;
  const blamed = execute(
    'sh',
    ['-c', '"$@" | grep -o named | wc -l', 'sh', process.execPath, CLI, 'blame', name, '--json'],
    options,
  );
  if (Number(blamed) !== edits) throw new Error(`${Number(blamed)} of ${edits} edits kept their owner.`);
  return { slowest: Math.max(...hooks), seconds };
}

function delayRow(work, { slowest, seconds }) {
  return {
    work: `another agent's slowest hook during ${work}`,
    figure: `${Math.round(slowest)} ms, in ${seconds.toFixed(1)} s`,
    target: '≤ 1000 ms',
    met: slowest <= 1000,
  };
}

async function measureUndo(scratch) {
  const checkout = checkoutWith(scratch, 'undo', UNDONE_FILES);
  const { root, call, options } = checkout;
  const hook = (event) => {
    const { prepare, run } = call(event, 'Bash', { command: 'npm run codemod' });
    run(prepare());
  };
  hook('PreToolUse');
  for (let index = 0; index < UNDONE_FILES; index++)
    fs.writeFileSync(`${root}/${fileName(index)}`, fileText(index, 1));
  hook('PostToolUse');
  // On a busy machine one hook cannot read them all.
  for (let more = 0; more < 3; more++) hook('Stop');
  const delays = await editDuring(checkout, [CLI, 'undo', 'src']);
  const left = execute('git', ['status', '--porcelain', 'src'], options);
  if (left !== '') throw new Error(`The undo left changes:\n${left.slice(0, 200)}`);
  cli(['off'], options);
  return delayRow(`an undo of ${UNDONE_FILES.toLocaleString('en')} files`, delays);
}

async function measurePrune(scratch) {
  const checkout = checkoutWith(scratch, 'prune', scaled(500, 20), 50);
  const { root, options } = checkout;
  storeHistory(checkout);
  const log = `${root}/.git/session-guard/.changes/log`;
  // Past 2,000 paths, the log is parsed whole.
  const listing = (count) => ({
    run: () =>
      cli(['changes', fileName(7), ...Array.from({ length: count - 1 }, (_, n) => `none-${n}`)], options),
    expect: /file-7\b/,
  });
  const { searched, parsed } = interleave({ searched: listing(1), parsed: listing(2001) }, 5);

  checkout.commitAll();
  const job = { checkout: root, mostBytes: 2 ** 30, now: Date.now(), expireBefore: Date.now() };
  const delays = await editDuring(checkout, [`${PACKAGE}dist/prune.cjs`, JSON.stringify(job)]);
  if (fs.readdirSync(log).length > 2) throw new Error('The prune left old changes in the log.');
  cli(['off'], options);
  return [
    ratioRow('`changes <path>`, 25,000 changes stored', searched, parsed, 'parsing the whole log', 0.7),
    delayRow('a prune of 25,000 changes', delays),
  ];
}

export function run() {
  return inScratch(async (scratch) => [await measureUndo(scratch), ...(await measurePrune(scratch))]);
}
