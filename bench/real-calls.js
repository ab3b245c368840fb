// npm run build && node bench/real-calls.js <folder> [--list]
// Counts the guard's decisions on calls that agents really made. The folder holds calls.jsonl (one
// {kind, command?, bytes?} a line) and git.txt (one command a line), with <ws> and <home> for those folders.
// The commands are only sent to the hook as text. None of them is ever run.
import fs from 'node:fs';
import path from 'node:path';
import { runHook } from '../dist/lib/index.js';
import { cli, execute, inScratch } from './support/measure.js';

const [folder, listing] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node bench/real-calls.js <folder> [--list]');
  process.exit(2);
}
const linesOf = (name) => fs.readFileSync(path.join(folder, name), 'utf8').split('\n').filter(Boolean);
const calls = linesOf('calls.jsonl').map((line) => JSON.parse(line));
const gitLines = linesOf('git.txt');

/** The files and branches that the lines speak of, so that the repository can have them. */
function mentioned() {
  const isSafe = (name) => /^\w[\w./-]*$|^\.\w[\w./-]*$/.test(name) && !name.includes('..');
  const [files, branches] = [new Set(['README.md', 'root.txt', 'nested/a.txt']), new Set(['main'])];
  for (const line of gitLines.filter((text) => !ELSEWHERE.test(text))) {
    const inside = /^cd ([\w/]+) &&/.exec(line)?.[1] ?? '';
    for (const [, operands] of line.matchAll(
      /git (?:-C \S+ )?(?:checkout|switch|reset|rebase) ([^&|;>]*)/g,
    )) {
      const words = operands.replace(/-[bc] \S+/, '').split(' ');
      for (const word of words.filter((name) => isSafe(name) && !/^(HEAD|\d)$/.test(name))) {
        if (word.endsWith('/')) files.add(`${word}a.txt`);
        else if (/\.[a-z]+$/.test(word)) files.add(path.posix.join(inside, word));
        else branches.add(word);
      }
    }
  }
  return { files: [...files], branches: [...branches] };
}

const ELSEWHERE = /^cd (\/tmp|<home>)/;
const DISCARDS =
  /git (-C \S+ )?(reset --hard|restore .*--worktree|stash(?! (pop|drop|list))|checkout (\S+ )?-- |checkout (--ours |--theirs )?\S+(\.[a-z]+|\/)( |$))/;
const SWEEPS = /git add (-A|\.)( |$)/;
const SWITCHES = /git (-C \S+ )?(checkout|switch) (-[bc] \S+ [a-z]|--detach|[a-z])/;

/** What a line calls for, told from its text alone and apart from the guard's own reading. */
function expected(line, midTurn) {
  if (ELSEWHERE.test(line)) return 'pass';
  // A sweep may take the lines of an agent that is between turns, but a commit of them is stopped once.
  if (SWEEPS.test(line) && /git commit/.test(line)) return 'refuse';
  return DISCARDS.test(line) || (midTurn && (SWEEPS.test(line) || SWITCHES.test(line))) ? 'refuse' : 'pass';
}

await inScratch(async ({ base, env }) => {
  const cwd = `${base}/ws`;
  const { files, branches } = mentioned();
  const git = (...args) =>
    execute('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', ...args], {
      cwd,
      env,
    });
  const put = (name, text) => {
    fs.mkdirSync(path.dirname(`${cwd}/${name}`), { recursive: true });
    fs.writeFileSync(`${cwd}/${name}`, text);
  };
  const hook = async (agent, hook_event_name, fields) => {
    const input = JSON.stringify({ session_id: agent, cwd, hook_event_name, ...fields });
    const answer = JSON.parse((await runHook('claude', input, env)) || '{}');
    if (/not checked|not being recorded/.test(answer.systemMessage)) throw new Error(answer.systemMessage);
    if (answer.hookSpecificOutput?.permissionDecision === 'deny') return 'refuse';
    return answer.systemMessage || answer.hookSpecificOutput?.additionalContext ? 'remark' : 'pass';
  };
  /** A call that passes is ended, and a stop begins a new turn, so that no later call passes as its repeat. */
  const offer = async (call) => {
    const before = await hook('caller', 'PreToolUse', call);
    if (before === 'refuse') await hook('caller', 'UserPromptSubmit');
    const after = before === 'refuse' ? before : await hook('caller', 'PostToolUse', call);
    return before === 'pass' ? after : before;
  };
  const write = async (agent, name, content) => {
    const call = { tool_name: 'Write', tool_input: { file_path: `${cwd}/${name}`, content } };
    await hook(agent, 'PreToolUse', call);
    put(name, content);
    await hook(agent, 'PostToolUse', call);
  };
  const propose = (line) => {
    const command = line.replaceAll('<ws>', cwd).replaceAll('<home>', env.HOME);
    return offer({ tool_name: 'Bash', tool_input: { command } });
  };

  for (const name of files) put(name, 'committed\n');
  put('.gitignore', '.env\n*.sqlite\ndist/\n');
  git('init', '--quiet', '--initial-branch=bench');
  cli(['init', '--host', 'claude'], { cwd, env });
  git('add', '--all');
  git('commit', '--quiet', '--message=First');
  for (const name of branches)
    git('update-ref', name.startsWith('origin/') ? `refs/remotes/${name}` : `refs/heads/${name}`, 'HEAD');
  git('commit', '--quiet', '--allow-empty', '--message=Second');
  cli(['start', 'bench'], { cwd, env });

  const persons = files.filter((_, index) => index % 2);
  for (const name of [...persons, 'notes.txt', '.env', 'dev.sqlite', 'dist/app.js'])
    put(name, 'by the person\n');
  await hook('caller', 'SessionStart');
  for (const name of files.filter((file) => !persons.includes(file)))
    await write('caller', name, 'by the caller\n');
  const decide = ({ kind, command, bytes = 0 }, index) => {
    if (kind === 'shell') return propose(command);
    const tool_input = { file_path: `${cwd}/${files[index % files.length]}`, content: 'x'.repeat(bytes) };
    return offer({ tool_name: kind === 'read' ? 'Read' : 'Write', tool_input });
  };
  /** Lists the calls that a lone agent would notice. Each must be one that discards or hides work. */
  const replayAlone = async (what, some) => {
    const noticed = [];
    for (const [index, call] of some.entries()) {
      const got = await decide(call, index);
      if (got !== 'pass') noticed.push({ got, line: call.command ?? call.kind });
    }
    console.log(
      `a lone agent over the person's edits: ${noticed.length} of ${some.length} ${what} stopped or remarked on`,
    );
    for (const { got, line } of noticed) console.log(`  ${got}\t${JSON.stringify(line)}`);
    return {
      share: noticed.length / some.length,
      needless: noticed.filter(({ line }) => !DISCARDS.test(line)).length,
    };
  };
  const ordinary = await replayAlone('calls', calls);
  const chosen = await replayAlone(
    'git commands',
    gitLines.map((command) => ({ kind: 'shell', command })),
  );

  await hook('caller', 'Stop');
  git('reset', '--quiet', '--hard');
  fs.rmSync(`${cwd}/notes.txt`);
  await hook('owner', 'SessionStart');
  for (const name of [...files, 'untracked.txt']) await write('owner', name, 'by the owner\n');
  let wrong = 0;
  for (const midTurn of [true, false]) {
    await hook('owner', midTurn ? 'UserPromptSubmit' : 'Stop');
    const results = [];
    for (const line of gitLines)
      results.push({
        line,
        got: (await propose(line)) === 'refuse' ? 'refuse' : 'pass',
        wanted: expected(line, midTurn),
      });
    const refused = results.filter(({ got }) => got === 'refuse').length;
    const differing = results.filter(({ got, wanted }) => got !== wanted);
    const state = midTurn ? 'in mid-turn' : 'between turns';
    console.log(
      `a second agent ${state}: ${refused} of ${results.length} refused, ${differing.length} not as expected`,
    );
    for (const { line, got } of listing ? results : differing) console.log(`  ${got}\t${line}`);
    wrong += differing.length;
  }
  process.exitCode = ordinary.share >= 0.01 || ordinary.needless + chosen.needless + wrong > 0 ? 1 : 0;
});
