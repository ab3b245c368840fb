import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPrompt, setPrompt } from '../../../src/changes/store/prompts.js';
import { adoptChanges, forgetFiles, forgetInPrompts } from '../../../src/changes/upkeep.js';
import { engineIn, gitState, project, tree } from '../engine.js';

/** Every stored byte, as git itself reads the store. */
function stored({ record, box }) {
  const env = { ...box.env, GIT_DIR: record.store };
  return execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], {
    env,
    encoding: 'latin1',
    maxBuffer: 2 ** 26,
  });
}

const many = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`many/${n}`, `file ${n}\n`]));

describe('what is covered', () => {
  test.each([true, false])(
    'secrets and bulk are left out with no .gitignore, named or not (repository: %s)',
    (git) => {
      const ws = project({}, { git });
      const ann = ws.agent('ann');
      ann.write('.env.local', 'hidden\n');
      ann.run(
        'mkdir -p x/node_modules; echo hidden | tee x/node_modules/m.js id_rsa tls.key > .env; echo shown > x/a.js',
      );
      expect(ws.summary()).toEqual(['observed ann added:x/a.js']);
      expect(stored(ws)).not.toContain('hidden');
    },
  );

  test("each of git's ignore files counts, and a tracked file is covered all the same", () => {
    const ws = project({ '.gitignore': '*.log\n', '.env': 'tracked\n' }, { snapshot: false });
    ws.sh(
      'echo 1 > kept.log; git add -f kept.log; echo excluded >> .git/info/exclude; echo local > ../rules; git config core.excludesFile "$PWD/../rules"',
    );
    const ann = ws.agent('ann');
    ann.run('echo hidden | tee a.log excluded > local; echo 2 | tee kept.log > .env');
    for (const name of ['b.log', 'excluded', 'local']) ann.write(name, 'hidden too\n');
    expect(ws.summary()).toEqual(['observed ann modified:.env modified:kept.log']);
    expect(stored(ws)).not.toContain('hidden');
  });

  test('a file is not new or deleted because the ignore rules changed', async () => {
    const ws = project({ '.gitignore': 'old\n', old: 'was ignored\n' });
    const ann = ws.agent('ann');
    ann.run('echo 1 > built; sleep 0.1');
    ann.write('.gitignore', 'built\n');
    ann.run('echo 2 | tee built > old');
    expect(ws.summary().slice(1)).toEqual(['named ann modified:.gitignore', 'observed ann modified:old']);
  });

  test("artifacts and the log are covered where ignored, and the guard's own files never", () => {
    const ws = project({ '.gitignore': 'sessions/\n*.md\n' });
    const names = [
      's/artifacts/notes/n.md',
      'captains-log/day.md',
      's/metadata.json',
      's/history/h.jsonl',
      's/artifacts/.env',
    ];
    ws.agent('ann').around({ tool: 'Bash', command: './script' }, () => {
      for (const name of names) ws.box.write(`sessions/${name}`, `${name}\n`);
      ws.sh('git add -f sessions/s/metadata.json');
    });
    expect(ws.summary()).toEqual([
      'observed ann added:sessions/captains-log/day.md added:sessions/s/artifacts/notes/n.md',
    ]);
  });

  test('a nested repository and a submodule are left out, with one warning', () => {
    const ws = project({ 'a.txt': 'a\n' }, { snapshot: false });
    ws.sh(
      'git init -q empty; git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib',
    );
    const ann = ws.agent('ann');
    ann.run('echo x | tee empty/x lib/x > a.txt');
    ann.write('lib/y', 'y\n');
    expect(ws.summary()).toEqual(['observed ann modified:a.txt']);
    expect(ws.warnings).toEqual([expect.stringMatching(/nested repository are not recorded: "empty, lib"/)]);
  });

  test("what a sparse checkout hides is not an agent's deletion", () => {
    const ws = project({ 'in/a': 'a\n', 'out/b': 'b\n' });
    const ann = ws.agent('ann');
    ann.run('git sparse-checkout set in');
    ann.run('echo more >> in/a');
    expect(ws.summary()).toEqual(['observed ann git deleted:out/b', 'observed ann modified:in/a']);
  });

  test('a first snapshot that runs out of time is finished by the next looks', () => {
    const ws = project({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' }, { limits: { mostReading: -1 } });
    ws.look();
    ws.look();
    ws.agent('ann').run('echo more >> c.txt');
    expect([ws.summary(), ws.warnings]).toEqual([['observed ann modified:c.txt'], []]);
  });

  test('a checkout that is too slow records only named files, with one warning', () => {
    const ws = project({ ...many(30), 'a.txt': 'a\n', 'b.txt': 'b\n' }, { limits: { mostReading: -1 } });
    for (let looks = 0; looks < 10; looks++) ws.look();
    const ann = ws.agent('ann');
    ann.run('echo unseen | tee a.txt > b.txt');
    ws.recording.limits.mostReading = 60_000;
    ann.edit('a.txt', 'unseen', 'named');
    ann.run('rm b.txt', [{ action: 'remove', path: 'b.txt' }]);
    expect(ws.summary()).toEqual(['named ann modified:a.txt', 'named ann deleted:b.txt']);
    expect(ws.warnings).toEqual([expect.stringContaining('only files that a call names are recorded')]);
  });

  test('worktrees share one log, which outlives them', () => {
    const ws = project({ 'a.txt': 'a\n' });
    ws.sh('git worktree add -q inner');
    const inner = engineIn(ws.box, { checkout: ws.box.path('inner') });
    inner.agent('bob').run('echo b >> a.txt');
    ws.agent('ann').run('echo c >> a.txt');
    expect([ws.blame('a.txt'), inner.blame('a.txt')]).toEqual([
      ['a:-', 'c:ann'],
      ['a:-', 'b:bob'],
    ]);
    ws.sh('git worktree remove --force inner');
    expect(ws.changes().map(({ worktree }) => worktree)).toEqual([ws.box.path('inner'), undefined]);
    expect(ws.warnings).toEqual([]);
  });

  test('a workspace in a subfolder of its repository covers that folder', () => {
    const top = project({ 'app/a.txt': 'a\n', 'b.txt': 'b\n' }, { snapshot: false });
    const ws = engineIn(Object.create(top.box, { root: { value: top.box.path('app') } }));
    ws.agent('ann').run('echo x | tee -a a.txt >> ../b.txt');
    ws.agent('bob').run('git stash -q');
    expect(ws.summary()).toEqual(['observed ann modified:a.txt', 'observed bob git modified:a.txt']);
  });
});

describe('the store', () => {
  test("is private and sound by git's own check, and writes nothing of the project's", () => {
    const ws = project(many(250), { snapshot: false });
    const before = gitState(ws.box.root);
    const ann = ws.agent('ann');
    ann.run('rm many/2*; echo x > many/1');
    ann.write('new', 'x\n');
    ws.undoAgent('ann');
    expect(gitState(ws.box.root)).toEqual(before);
    expect(ws.box.git('status', '--porcelain')).toBe('');
    expect(fs.statSync(ws.record.store).mode & 0o077).toBe(0);
    const git = (args) =>
      ws.sh(`GIT_DIR='${ws.record.store}' GIT_INDEX_FILE='${ws.record.local}/index' git ${args}`);
    ws.sh(`GIT_DIR='${ws.record.store}' git fsck --strict`);
    expect(git('ls-files --stage')).toBe(ws.box.git('ls-files', '--stage'));
  });

  test('survives clean, stash, an amend and gc', () => {
    const ws = project({ 'a.txt': 'only here\n' });
    const [change] = ws.agent('ann').run('echo other > a.txt');
    ws.sh(
      'git commit -qa --amend -m New; git clean -qfdx; git stash -qa; git reflog expire --expire=now --all; git gc -q --prune=now',
    );
    ws.undoChange(change);
    expect(ws.box.read('a.txt')).toBe('only here\n');
  });

  test('moves into the repository after git init', () => {
    const ws = project({ 'a.txt': 'a\n' }, { git: false });
    ws.agent('ann').edit('a.txt', 'a', 'b');
    ws.sh('git init -q');
    engineIn(ws.box).look();
    ws.sh('git clean -qfdx -e a.txt');
    expect(engineIn(ws.box).blame('a.txt')).toEqual(['b:ann']);
  });

  test('runs no hook, monitor or filter', () => {
    const ws = project({ 'a.txt': 'a\n' }, { snapshot: false });
    const trap = `touch ${ws.box.base}/ran`;
    ws.box.write('.gitattributes', '* filter=trap diff=trap\n');
    ws.box.write('hooks/post-index-change', `#!/bin/sh\n${trap}\n`);
    fs.chmodSync(ws.box.path('hooks/post-index-change'), 0o755);
    const settings = {
      'core.fsmonitor': trap,
      'core.hooksPath': 'hooks',
      'filter.trap.clean': trap,
      'filter.trap.smudge': trap,
      'diff.trap.textconv': trap,
    };
    for (const scope of ['--global', '--local'])
      for (const setting of Object.entries(settings)) ws.box.git('config', scope, ...setting);
    ws.agent('ann').run('echo b > a.txt');
    ws.look();
    expect(ws.undoAgent('ann').restored).toHaveLength(1);
    expect(ws.box.exists('../ran')).toBe(false);
  });

  test('one that came with an archive, or is behind a link, is not used', () => {
    const { box, record } = project({ 'a.txt': 'a\n' }, { git: false });
    const elsewhere = path.join(box.base, 'elsewhere');
    fs.renameSync(record.store, elsewhere);
    fs.cpSync(elsewhere, record.store, { recursive: true });
    expect(() => engineIn(box).look()).toThrow('was not made in this folder');
    fs.rmSync(record.store, { recursive: true });
    fs.symlinkSync(elsewhere, record.store);
    const before = tree(elsewhere);
    expect(() => engineIn(box).look()).toThrow('is behind a link');
    expect(tree(elsewhere)).toEqual(before);
  });

  test('a newer format is refused, and a damaged snapshot is taken again', () => {
    const ws = project({ 'a.txt': 'a\n' });
    fs.writeFileSync(`${ws.record.local}/index`, 'DIRC');
    ws.agent('ann').run('echo b > a.txt');
    expect(ws.summary()).toEqual(['observed ann modified:a.txt']);
    fs.writeFileSync(`${ws.record.store}/format`, '{"format":2,"secret":"x"}');
    expect(() => ws.changes()).toThrow(expect.objectContaining({ code: 'newer-format' }));
  });
});

describe('forgetting', () => {
  test("a file's versions can be dropped, packed or loose, under all its names", () => {
    const ws = project({ ...many(120), 'z.txt': 'secret 1\n' });
    const ann = ws.agent('ann');
    ann.run('echo secret 2 > z.txt; echo plain > other');
    ann.run('mv z.txt moved.txt');
    expect(forgetFiles(ws.record, ['moved.txt'], true)).toEqual({
      paths: ['moved.txt', 'z.txt'],
      changes: 2,
      versions: 2,
      alsoIn: [],
    });
    expect(stored(ws)).toContain('secret 1');
    forgetFiles(ws.record, ['moved.txt']);
    ann.run('touch moved.txt');
    ws.look();
    expect(stored(ws)).not.toContain('secret');
    expect(stored(ws)).toContain('file 99');
    expect([ws.summary(), ws.box.read('moved.txt')]).toEqual([['observed ann added:other'], 'secret 2\n']);
  });

  test('prompts can be rewritten, and unfiled changes adopted', () => {
    const ws = project();
    const [helper, bob] = [ws.agent('helper', 'ann'), ws.agent('bob')];
    setPrompt(ws.record, helper.identity, 'use hunter2');
    const [change] = helper.write('a', 'a\n');
    bob.write('b', 'b\n');
    expect(forgetInPrompts(ws.record, ({ text }) => text.replace('hunter2', '[forgotten]'))).toBe(1);
    expect(readPrompt(ws.record, change.prompt)).toBe('use [forgotten]');
    expect(adoptChanges(ws.record, ['ann'], 'session-1')).toBe(1);
    expect(ws.changes().map(({ session }) => session)).toEqual(['session-1', undefined]);
  });
});

test('files that commonly hold secrets stay out of the store', () => {
  const ws = project();
  const names = [
    ...['prod.env', '.dev.vars', 'secrets.json', 'config/secrets.yaml', 'terraform.tfvars', '.htpasswd'],
    ...['id_rsa_work', 'keys/SERVER.PEM', '.kube/config', '.docker/config.json'],
  ];
  ws.agent('ann').around({ tool: 'Bash', command: 'make' }, () => {
    for (const name of [...names, 'src/secrets.ts']) ws.box.write(name, 'hush\n');
  });
  expect(ws.summary()).toEqual(['observed ann added:src/secrets.ts']);
});

test('a lock that a full disk cut short holds nobody up', () => {
  const ws = project();
  const real = fs.writeFileSync;
  fs.writeFileSync = (file, text, options) => {
    real(file, text.slice(0, -2), options);
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
  try {
    expect(() => ws.agent('ann').begin({ tool: 'Edit', changes: [{ action: 'edit', path: 'a' }] })).toThrow(
      'no space',
    );
  } finally {
    fs.writeFileSync = real;
  }
  expect(fs.existsSync(`${ws.record.store}/lock`)).toBe(false);
});
