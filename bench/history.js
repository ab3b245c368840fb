// Measures capture, the follower and search, as whole processes.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, inScratch, interleave, peakMegabytes, quantile, ratioRow, scaled } from './support/measure.js';

const MEGABYTE = 1_000_000;
const WORDS =
  `the a of to and in is that for it with as on this be are by not function return const value file test
  session error should when then import string request handler database migration "quoted" path/to/file.ts {}`.split(
    /\s+/,
  );

export function run() {
  return inScratch(async ({ base }) => [
    ...captureRows(base),
    ...(await followerRows(base)),
    ...searchRows(base),
  ]);
}

function workspace(base, name) {
  const root = path.join(base, name);
  const env = {
    HOME: `${root}-home`,
    PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
  };
  for (const folder of [root, env.HOME]) fs.mkdirSync(folder);
  const inside = (program, args, options) => {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: root,
      env,
      encoding: 'utf8',
      ...options,
    });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stdout}${stderr}`);
    return { stdout, stderr };
  };
  const cli = (...args) => inside(process.execPath, [CLI, ...args]);
  cli('init', '--host', 'claude');
  const { session } = JSON.parse(cli('start', 'bench', '--json').stdout);
  return { root, env, inside, cli, history: path.join(session.path, 'history') };
}

let serial = 0;

function prose(characters) {
  let text = '';
  while (text.length < characters)
    text += WORDS[Math.floor(Math.random() * WORDS.length)] + (Math.random() < 0.1 ? '\n' : ' ');
  return text;
}

function line(sessionId, role, content) {
  const record = {
    type: role,
    message: { role, content },
    uuid: `u${++serial}`,
    timestamp: new Date(),
    cwd: '/ws',
    sessionId,
  };
  return `${JSON.stringify(record)}\n`;
}

function writeTranscript(file, sessionId, bytes) {
  const texts = Array.from({ length: 500 }, () => prose(900));
  const lines = Array.from({ length: bytes / 1050 }, (_, index) =>
    line(sessionId, index % 2 ? 'assistant' : 'user', texts[index % 500]),
  );
  fs.writeFileSync(file, lines.join(''));
}

function captureRows(base) {
  const cases = [
    ['small', 0.1, 10],
    ['large', scaled(100), 10],
    ['crowded', 0.1, scaled(10_000)],
  ].map(([name, megabytes, sessions]) => {
    const { root, env, inside, cli } = workspace(base, name);
    for (let index = 0; index < sessions; index++) {
      const folder = `${root}/sessions/session-20250101-000000-old-${index}`;
      fs.mkdirSync(folder);
      fs.writeFileSync(
        `${folder}/metadata.json`,
        '{"status":"completed","completed_at":"2025-01-02T00:00:00Z"}',
      );
    }
    const file = `${env.HOME}/chat.jsonl`;
    writeTranscript(file, 'chat', megabytes * MEGABYTE);
    const { command } = JSON.parse(fs.readFileSync(`${root}/.claude/settings.json`, 'utf8')).hooks.Stop[0]
      .hooks[0];
    const turn = () => {
      const reply = `Reply number ${serial}.`;
      fs.appendFileSync(file, line('chat', 'user', 'Go on.') + line('chat', 'assistant', reply));
      const payload = {
        hook_event_name: 'Stop',
        session_id: 'chat',
        cwd: root,
        transcript_path: file,
        last_assistant_message: reply,
      };
      return {
        reply,
        ...inside('sh', ['-c', command], {
          input: JSON.stringify(payload),
          env: { ...env, CLAUDE_PROJECT_DIR: root },
        }),
      };
    };
    if (JSON.parse(cli('history', 'search', turn().reply, '--json').stdout).count !== 1)
      throw new Error('The hook captured nothing.');
    return [name, { run: turn }];
  });
  const { small, large, crowded } = interleave(Object.fromEntries(cases), 31);
  return [
    ratioRow('capture at turn end, 100 MB transcript already read', large, small, '100 kB', 1.2),
    ratioRow('capture at turn end, 10,000 sessions', crowded, small, '10 sessions', 1.1),
  ];
}

async function followerRows(base) {
  const { root, env, history } = workspace(base, 'followed');
  const fileOf = (index) => `${env.HOME}/in/${index % 20}/c${index}.jsonl`;
  for (let index = 0; index < 1000; index++) {
    fs.mkdirSync(path.dirname(fileOf(index)), { recursive: true });
    fs.writeFileSync(fileOf(index), line(`c${index}`, 'user', 'Hello.'));
  }
  const watcher = spawn(process.execPath, [CLI, 'watch', `${env.HOME}/in`], {
    cwd: root,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(watcher, 'exit');
  try {
    await Promise.race([once(watcher.stdout, 'data'), ended]);
    const delays = [];
    for (let index = 0; index < 100; index++) {
      // One line in five opens a new file.
      const number = index % 5 ? index * 7 : 1000 + index;
      const journal = `${history}/claude-c${number}.jsonl`;
      const began = performance.now();
      fs.appendFileSync(fileOf(number), line(`c${number}`, 'assistant', 'Timed.'));
      while (!fs.existsSync(journal) || !fs.readFileSync(journal, 'utf8').includes('Timed.')) {
        if (performance.now() - began > 60_000) throw new Error('The follower missed a line.');
        await sleep(1);
      }
      delays.push(performance.now() - began);
      await sleep(30);
    }
    await sleep(scaled(10_000));
    const [usedBefore, idleMs] = [cpuMs(watcher.pid), scaled(30_000)];
    await sleep(idleMs);
    const [p95, share] = [quantile(delays, 0.95), ((cpuMs(watcher.pid) - usedBefore) / idleMs) * 100];
    return [
      {
        work: 'follower, line written to line readable',
        figure: `p95 ${p95.toFixed(0)} ms`,
        target: '≤ 250 ms',
        met: p95 <= 250,
      },
      {
        work: 'follower, idle on 1,000 files',
        figure: `${share.toFixed(2)}% of a core`,
        target: '< 1%',
        met: share < 1,
      },
    ];
  } finally {
    watcher.kill();
    await ended;
  }
}

function cpuMs(pid) {
  if (process.platform === 'linux') {
    const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return (Number(fields[11]) + Number(fields[12])) * 10;
  }
  const clock = spawnSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  return clock.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
}

function searchRows(base) {
  const { root, env, inside, cli, history } = workspace(base, 'searched');
  const word = 'kingfisher';
  for (let index = 0; index < 20; index++) {
    const file = `${env.HOME}/c.jsonl`;
    writeTranscript(file, `c${index}`, scaled(10.4 * MEGABYTE));
    fs.appendFileSync(file, line(`c${index}`, 'user', `I saw a ${word}.`));
    cli('history', 'import', file);
  }
  const journals = fs
    .readdirSync(history)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => path.join(history, name));
  const megabytes = journals.reduce((sum, file) => sum + fs.statSync(file).size, 0) / MEGABYTE;
  if (JSON.parse(cli('history', 'search', word, '--json').stdout).count !== 20)
    throw new Error('The search missed a hit.');
  const { search, grep } = interleave(
    {
      search: { run: () => cli('history', 'search', word) },
      grep: { run: () => inside('grep', ['-c', word, ...journals]) },
    },
    11,
  );

  // The worst case for memory: nearly every message is a hit.
  const peak = peakMegabytes(['history', 'search', 'the'], { cwd: root, env });
  const work = `history search over ${megabytes.toFixed(0)} MB`;
  return [
    ratioRow(work, search, grep, '`grep -c`', 5),
    { work: `${work}, peak memory`, figure: `${peak} MB`, target: '< 150 MB', met: peak < 150 },
  ];
}
