// Measures the hook that briefs an agent after compaction, when its conversation is one journal of 100 MB.
import fs from 'node:fs';
import { cli, emptyNode, execute, inScratch, interleave, ratioRow, scaled } from './support/measure.js';

const MEGABYTE = 1_000_000;
const OUTPUT = 'a line of a "test" run, path/to/file.ts\n'.repeat(50);

export function run() {
  return inScratch((scratch) => {
    const { empty, usual, worst } = interleave(
      {
        empty: emptyNode(scratch),
        usual: compacted(scratch, 'usual', 100),
        worst: compacted(scratch, 'worst', Infinity),
      },
      11,
    );
    return [
      ratioRow('briefing from 100 MB of history', usual, empty, 'empty Node'),
      ratioRow('the same, with its only prompt at the start', worst, empty, 'empty Node'),
    ];
  });
}

function compacted({ base, env }, name, promptEvery) {
  const options = { cwd: `${base}/${name}`, env };
  fs.mkdirSync(options.cwd);
  cli(['init', '--host', 'claude'], options);
  cli(['start', name], options);
  const [id] = fs.readdirSync(`${options.cwd}/sessions`).filter((entry) => entry.startsWith('session-'));
  writeJournal(`${options.cwd}/sessions/${id}/history`, promptEvery);
  const payload = {
    session_id: 'long',
    cwd: options.cwd,
    hook_event_name: 'SessionStart',
    source: 'compact',
  };
  return {
    run: () =>
      execute('sh', ['.session-guard/hooks/run.sh', 'claude'], {
        ...options,
        input: JSON.stringify(payload),
      }),
    expect: /> Add retries/,
  };
}

function writeJournal(folder, promptEvery) {
  const at = new Date().toISOString();
  const records = [{ journal: 'j', format: 1, conversation: 'claude-long', source: 'claude', createdAt: at }];
  for (let n = 0; n < scaled(100 * MEGABYTE) / OUTPUT.length; n++) {
    const said =
      n % promptEvery === 0
        ? { role: 'user', text: 'Add retries' }
        : { role: 'tool', kind: 'tool-result', text: OUTPUT };
    records.push({ id: `m${n}`, at, ...said });
  }
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(
    `${folder}/claude-long.jsonl`,
    records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  );
}
