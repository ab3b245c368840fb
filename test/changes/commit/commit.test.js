import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { exec } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import { engineIn, gitState, project, tree } from '../engine.js';
import { CART, team, teamIn } from './team.js';

const withTax = (text) => text.replace('0.2', 'RATE');
const withNet = (text) => text.replace('sum(items)', 'sum(items.map(price))');

/** Ann and Bob have each changed one of two adjacent lines. */
function inOneHunk(all = team()) {
  all.ann.edit('cart.js', '0.2', 'RATE');
  all.bob.edit('cart.js', 'sum(items)', 'sum(items.map(price))');
  return all;
}

test("commits one agent's line of a hunk, and leaves the other's and the person's", async () => {
  const { box, ann, bob, committed, status } = inOneHunk();
  box.write('cart.js', box.read('cart.js').replace('round(net + tax)', 'net + tax'));
  const [onDisk, git] = [box.read('cart.js'), gitState(box.root)];
  const { patch, files } = ann.diff();
  expect(gitState(box.root)).toEqual(git);
  expect(files).toEqual([{ path: 'cart.js', kind: 'modified', added: 1, removed: 1, agents: ['ann'] }]);

  const made = await ann.commit();
  expect(made).toMatchObject({ commit: box.git('rev-parse', 'HEAD').trim(), files, conflicts: [] });
  expect(box.git('diff', 'HEAD~', 'HEAD')).toBe(patch);
  expect([committed('cart.js'), box.read('cart.js'), status()]).toEqual([
    withTax(CART),
    onDisk,
    ' M cart.js\n',
  ]);
  expect(await ann.commit()).toMatchObject({ commit: null, files: [] });
  await bob.commit();
  expect([committed('cart.js'), box.read('cart.js')]).toEqual([withNet(withTax(CART)), onDisk]);
});

test('what others have staged stays staged, in the same file too', async () => {
  const { box, ann, bob, committed, status } = team();
  bob.edit('cart.js', 'sum(items)', 'sum(items.map(price))');
  bob.write('price.js', 'export const price = (item) => item.cents;\n');
  bob.run('git add cart.js price.js');
  ann.edit('cart.js', '0.2', 'RATE');
  await ann.commit();
  expect(committed('cart.js')).toBe(withTax(CART));
  expect([box.git('show', ':cart.js'), status()]).toEqual([
    withNet(withTax(CART)),
    'M  cart.js\nA  price.js\n',
  ]);
});

test("the agent's own staging is settled by its commit, and another's edit follows a rename", async () => {
  const { box, ann, bob, committed, status } = team({ 'cart.js': CART, 'old.md': 'Old\n' });
  bob.edit('cart.js', 'sum(items)', 'sum(items.map(price))');
  ann.write('notes.md', 'Rates\n');
  ann.run('git mv cart.js basket.js; git rm --quiet old.md; git add --intent-to-add notes.md');
  ann.edit('basket.js', '0.2', 'RATE');
  const { files } = await ann.commit({ yes: true });
  expect(files.map(({ kind }) => kind)).toEqual(['renamed', 'added', 'deleted']);
  expect([committed('basket.js'), status()]).toEqual([withTax(CART), ' M basket.js\n']);
  await bob.commit();
  expect(committed('basket.js')).toBe(box.read('basket.js'));
});

test("a rewrite of another's uncommitted line waits for that agent, who commits its own version", async () => {
  const { ann, bob, committed, status } = team();
  const [first] = ann.edit('cart.js', '0.2', 'RATE');
  bob.edit('cart.js', 'RATE', 'rateOf(country)');
  bob.write('rates.js', 'export const rateOf = () => 0.2;\n');
  const conflicts = [{ path: 'cart.js', reason: 'depends', agent: 'ann', change: first.id }];
  expect(await bob.commit()).toMatchObject({ commit: null, conflicts });
  expect(committed('cart.js')).toBe(CART);
  await ann.commit();
  expect(committed('cart.js')).toBe(withTax(CART));
  await bob.commit();
  expect(status()).toBe('');
});

test("formatting goes with an uncommitted line, and is its maker's on a committed one", async () => {
  const { ann, bob, committed, status } = team();
  ann.edit('cart.js', 'net * 0.2', "net * rateOf('de')");
  bob.run(`sed -i "s/'/\\"/g" cart.js`);
  await ann.commit();
  expect(committed('cart.js')).toBe(CART.replace('0.2', 'rateOf("de")'));
  await bob.commit({ yes: true });
  expect(status()).toBe('');
});

test('work that was undone or stashed is not committed, and popped work is', async () => {
  const { ws, ann, bob, committed } = inOneHunk();
  ws.undoChange(ann.edit('cart.js', 'money', 'cents')[0]);
  bob.run('git stash');
  bob.write('price.js', 'export const price = (item) => item.cents;\n');
  expect(ann.diff().files).toEqual([]);
  await bob.commit();
  bob.run('git stash pop');
  await ann.commit();
  expect(committed('cart.js')).toBe(withTax(CART));
});

test('observed files need --yes or their paths, and shared changes are named and left', async () => {
  const { ws, ann, bob, status } = team();
  ann.run('echo 1 > built.txt; echo 2 > other.txt');
  const ends = [ann, bob].map((agent) => agent.begin({ tool: 'Bash', command: 'make' }));
  ws.sh('echo 3 > either.txt');
  const [shared] = ends.flatMap((end) => end());
  await expect(ann.commit()).rejects.toMatchObject({
    code: 'declined',
    facts: { observed: ['built.txt', 'other.txt'] },
  });
  await ann.commit({ paths: ['built.txt'] });
  expect(await ann.commit({ yes: true })).toMatchObject({
    files: [{ path: 'other.txt' }],
    shared: [shared.id],
  });
  expect(status()).toBe('?? either.txt\n');
});

test("an agent may commit its subagent's and its parent's work, and no other's", async () => {
  const { box, ann, member, status } = inOneHunk();
  const helper = member('helper', 'ann');
  await expect(ann.commit({ agent: 'bob' })).rejects.toMatchObject({ code: 'not-allowed' });
  helper.write('notes.md', 'Rates\n');
  await helper.commit({ agent: 'ann' });
  expect(status()).toBe(' M cart.js\n');
  expect(box.git('log', '-1', '--format=%B').trim()).toBe('Work of helper\n\nAgent: ann');
});

test('blame reads the trailer in a clone, and no prompt is committed', async () => {
  const { box, ann } = team();
  const session = await box.start();
  box.git('config', 'trailer.separators', '=');
  ann.prompt('Use the secret rate');
  ann.edit('cart.js', '0.2', 'RATE');
  await ann.commit({ message: ['Use the rate', 'It varies.'] });
  expect(box.git('log', '-1', '--format=%an%n%B').trim()).toBe(
    `Test\nUse the rate\n\nIt varies.\n\nAgent: ann\nSession: ${session}`,
  );
  box.git('clone', '--quiet', '.', '../clone');
  const { json } = await box.cli(['blame', 'cart.js', '-L', '4,+2', '--json', '-C', box.path('../clone')]);
  expect(json.lines).toMatchObject([
    { line: 4, agent: null },
    { line: 5, agent: 'ann', change: null },
  ]);
});

test.each(['#12 Use the rate', 'Use the rate\n\n#12 is fixed'])('trailers come after %j', async (message) => {
  const { box, ann } = inOneHunk();
  await ann.commit({ message });
  expect(box.git('log', '-1', '--format=%B')).toBe(`${message}\n\nAgent: ann\n\n`);
});

test('a file that is too large to record is committed whole', async () => {
  const { box, ann, status } = team({ 'data.csv': 'a,b\n'.repeat(3_000_000) });
  ann.around({ tool: 'Bash', command: 'make' }, () => fs.appendFileSync(box.path('data.csv'), 'c,d\n'));
  await ann.commit({ yes: true });
  expect(status()).toBe('');
});

test('a workspace in a folder of the repository commits there', async () => {
  const { box } = team({ 'shop/cart.js': CART });
  box.root = box.path('shop');
  const ws = engineIn(box);
  ws.look();
  const { ann, committed } = inOneHunk(teamIn(ws));
  expect((await ann.commit()).files).toMatchObject([{ path: 'cart.js', agents: ['ann'] }]);
  expect(committed('shop/cart.js')).toBe(withTax(CART));
});

test('refuses during a merge, without a choice, and where .git is read-only', async () => {
  const { ws, box, ann } = inOneHunk();
  expect((await box.cli(['commit', '-m', 'Work'])).stderr).toContain('Say whose work to commit');
  vi.spyOn(fs, 'writeFileSync').mockImplementationOnce(() => {
    throw Object.assign(new Error('read-only file system'), { code: 'EROFS' });
  });
  await expect(ann.commit()).rejects.toThrow("Git's folder is read-only here");
  vi.restoreAllMocks();
  ws.sh('git merge --quiet --no-ff --no-commit $(git commit-tree -p HEAD -m Other HEAD^{tree})');
  const { code, stderr } = await box.cli(['commit', '-m', 'Work', '--agent', 'ann']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('A merge is in progress')]);
});

test("git's own options are answered with the command to run", async () => {
  const { code, stderr } = await scratch().cli(['commit', '-am', 'Use the rate']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Run: session-guard commit -m <message>')]);
});

test('what is staged while the new index is being prepared stays staged', async () => {
  const { box, ann, status } = inOneHunk();
  box.write('notes.md', 'Rates\n');
  const link = fs.linkSync;
  const spy = vi.spyOn(fs, 'linkSync').mockImplementation((from, to) => {
    if (to.endsWith('index.lock')) {
      spy.mockRestore();
      box.git('add', 'notes.md');
    }
    link(from, to);
  });
  await ann.commit();
  expect(status()).toBe(' M cart.js\nA  notes.md\n');
});

test("everybody's diff has the person's latest file, and a path that is nowhere is an error", async () => {
  const { box, ann } = team({ 'cart.js': CART, 'old.md': 'Old\n' });
  ann.run('rm old.md');
  box.write('notes.md', 'Rates\n');
  const filesIn = async (...paths) => (await box.cli(['diff', '--json', ...paths])).json.files;
  expect(await filesIn()).toMatchObject([{ path: 'notes.md', agents: [] }, { path: 'old.md' }]);
  expect(await filesIn('old.md', 'cart.js')).toMatchObject([{ kind: 'deleted' }]);
  expect(() => ann.diff({ paths: ['HEAD'] })).toThrow('There is no file or folder HEAD.');
  await expect(ann.commit({ paths: ['old.md', 'crat.js'] })).rejects.toThrow('crat.js');
});

test("everybody's diff has the edits from before the record began, as the person's", async () => {
  const names = ['cart.js', 'notes.md', 'gone.md', 'run.sh', 'link'];
  const ws = project(Object.fromEntries(names.map((name) => [name, CART + name])), { snapshot: false });
  ws.sh('echo more >> notes.md; echo more >> cart.js; rm gone.md; chmod +x run.sh; ln -sf cart.js link');
  ws.sh('echo new > staged.md; git add staged.md; echo draft > untracked.md');
  ws.look();
  const { box, ann } = teamIn(ws);
  ann.edit('cart.js', '0.2', 'RATE');
  expect((await box.cli(['diff'])).stdout).toBe(box.git('diff', 'HEAD'));
  expect((await box.cli(['diff', '--stat'])).stdout).toMatch(/cart.js +\+2 -2 +ann, a person or a script\n/);
  expect(ann.diff().files).toEqual([
    { path: 'cart.js', kind: 'modified', added: 1, removed: 1, agents: ['ann'] },
  ]);
});

test('lines are counted in a file that is marked -diff', async () => {
  const { ann } = team({ 'deps.lock': 'a\nb\nc\n', '.gitattributes': '*.lock -diff\n' });
  ann.write('deps.lock', 'a2\nb\nc2\nd\n');
  expect(ann.diff().files).toMatchObject([{ added: 3, removed: 2 }]);
  expect((await ann.commit()).files).toMatchObject([{ added: 3, removed: 2 }]);
});

test('a later diff deletes the temporary folder of one that was killed', () => {
  const { box, ann } = inOneHunk();
  for (const name of ['killed', 'running'])
    box.write(`${box.env.TMPDIR}/session-guard-diff-${name}/blob-0`, CART);
  fs.utimesSync(`${box.env.TMPDIR}/session-guard-diff-killed`, 0, 0);
  ann.diff();
  expect(fs.readdirSync(box.env.TMPDIR)).toEqual(['session-guard-diff-running']);
});

test('the printed patch has the exact bytes', async () => {
  const { box, ann } = team();
  ann.write('names.txt', Buffer.from('Zo\xeb\r\n', 'latin1'));
  ann.write('logo.png', Buffer.from([137, 80, 0, 255]));
  const before = tree(box.root);
  await box.sh('session-guard diff --agent ann > ../patch && rm names.txt logo.png && git apply ../patch');
  expect(tree(box.root)).toEqual(before);
});

describe("the project's hooks", () => {
  const WIPE =
    'unset GIT_DIR GIT_WORK_TREE; git reset --quiet --hard; echo "cart.js: no-magic-numbers"; exit 1';

  test('see the branch, the chosen lines and the dependencies, and can edit the message', async () => {
    const { box, ann, hook } = inOneHunk(team({ 'cart.js': CART, '.gitignore': 'node_modules/\n' }));
    box.write('node_modules/lint/name', 'lint\n');
    box.git('config', 'core.hooksPath', '.hooks');
    hook(
      '.hooks/pre-commit',
      `{ git branch --show-current; cat node_modules/lint/name cart.js; } > ${box.home}/seen; git add --force .`,
    );
    hook('.hooks/commit-msg', 'echo "Checked: yes" >> "$1"');
    hook('.hooks/post-commit', `git rev-parse HEAD > ${box.home}/after`);
    const { commit, files } = await ann.commit();
    expect(box.read(`${box.home}/seen`)).toBe(`main\nlint\n${withTax(CART)}`);
    expect(box.read(`${box.home}/after`).trim()).toBe(commit);
    expect(box.git('log', '-1', '--format=%B')).toContain('Agent: ann\nChecked: yes');
    expect(files.map(({ path }) => path)).toEqual(['cart.js']);
  });

  test.each(['a checkout', 'a submodule'])('one that fails and resets all leaves %s whole', async (kind) => {
    const box = scratch({ git: true });
    if (kind === 'a submodule') {
      box.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', box.root, 'shop');
      box.root = box.path('shop');
    }
    const ws = engineIn(box);
    box.write('cart.js', CART);
    ws.sh('git add cart.js; git commit --quiet --message=Cart');
    ws.look();
    const { hook, committed } = inOneHunk(teamIn(ws));
    hook(`${ws.record.repository.gitDir}/hooks/pre-commit`, WIPE);
    const before = tree(box.root);
    const { code, stderr } = await box.cli(['commit', '--agent', 'ann', '-m', 'Rate', '-C', box.root]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('cart.js: no-magic-numbers')]);
    expect([tree(box.root), committed('cart.js')]).toEqual([before, CART]);
  });

  test('what one reformats is merged back, around the lines of others', async () => {
    const { box, ann, bob, hook, committed, status } = inOneHunk();
    bob.run('git add cart.js');
    hook('pre-commit', `sed -i 's/net \\* RATE/(net * RATE)/' cart.js; git add cart.js`);
    await ann.commit();
    const formatted = CART.replace('net * 0.2', '(net * RATE)');
    expect([committed('cart.js'), box.read('cart.js'), status()]).toEqual([
      formatted,
      withNet(formatted),
      'M  cart.js\n',
    ]);
    expect(ann.diff().files).toEqual([]);
  });

  test.each([
    ['uninstall'],
    ['history', 'forget', 'net * RATE', '--yes'],
    ['changes', '--forget', 'cart.js', '--yes'],
  ])('run in a private copy, which %s removes', async (...command) => {
    const { box, ann, hook } = inOneHunk(team({ 'cart.js': CART, '.gitignore': 'node_modules/\n' }));
    box.write('node_modules/lint/name', 'lint\n');
    hook('pre-commit', `pwd > ${box.home}/copy`);
    await ann.commit();
    const copy = box.read(`${box.home}/copy`).trim();
    expect([fs.statSync(copy).mode & 0o777, box.read(`${copy}/cart.js`)]).toEqual([0o700, withTax(CART)]);
    expect(await box.cli(command)).toMatchObject({ code: 0 });
    expect([box.exists(copy), box.exists('node_modules/lint/name')]).toEqual([false, true]);
  });

  test("find nothing in the temporary folder by searching upward, unless the user's own cannot be written", async () => {
    const { box, ann, bob, hook } = inOneHunk();
    const copies = `${box.home}/.local/state/session-guard/commits`;
    box.write(`${copies}/session-guard-commit-old/.git`, `gitdir: ${box.home}/deleted/copy.git\n`);
    hook('pre-commit', `dirname "$PWD" >> ${box.home}/parents`);
    await ann.commit();
    expect(box.exists(`${copies}/session-guard-commit-old`)).toBe(false);
    fs.rmSync(copies, { recursive: true });
    box.write(copies, 'in the way');
    await bob.commit();
    expect(box.read(`${box.home}/parents`)).toBe(`${copies}\n${box.env.TMPDIR}\n`);
  });

  test('one that the config defines counts wherever git runs it', async () => {
    const { ws, box, ann } = inOneHunk();
    ws.sh('git config hook.lint.event pre-commit; git config hook.lint.command "echo lint >> ~/ran"');
    ws.sh(': > ~/ran; git commit --quiet --allow-empty --message=Empty');
    const byGit = box.read(`${box.home}/ran`);
    await ann.commit();
    expect(box.read(`${box.home}/ran`)).toBe(byGit + byGit);
  });

  test('a commit that plain git makes while they run survives', async () => {
    const { box, ann, hook, committed, status } = inOneHunk();
    box.write('notes.md', 'Rates\n');
    const plain = `cd ${box.root}; unset GIT_DIR GIT_INDEX_FILE; git add notes.md; git commit --no-verify --message=Notes`;
    hook('pre-commit', `test -e notes.md || (${plain})`);
    await ann.commit();
    expect(box.git('log', '-2', '--format=%s')).toBe('Work of ann\nNotes\n');
    expect([committed('notes.md'), committed('cart.js'), status()]).toEqual([
      'Rates\n',
      withTax(CART),
      ' M cart.js\n',
    ]);
  });
});

test('commits that start at the same moment all survive', async () => {
  const { box, status } = inOneHunk();
  const runs = ['ann', 'bob'].map((agent) => box.cliProcess(['commit', '--agent', agent, '-m', agent]));
  expect((await Promise.all(runs)).map(({ code }) => code)).toEqual([0, 0]);
  expect(status()).toBe('');
});

describe('turns', () => {
  /** Ann has had two prompts, with a subagent for the second, and then Bob one. */
  function prompted() {
    const all = team();
    const { ann, bob, member } = all;
    const helper = member('helper', 'ann');
    ann.prompt('Make the rate a constant');
    ann.edit('cart.js', '0.2', 'RATE');
    ann.prompt('Document it');
    helper.prompt('Write the notes');
    ann.write('README.md', 'See the notes.\n');
    bob.prompt('Price the items');
    bob.edit('cart.js', 'sum(items)', 'sum(items.map(price))');
    helper.write('notes.md', 'Rates\n');
    bob.write('price.js', 'export const price = (item) => item.cents;\n');
    return all;
  }

  test("hold a subagent's changes, and group the list", async () => {
    const { box } = prompted();
    const [first, second, third, ...rest] = (await box.cli(['changes', '--json'])).json.changes.map(
      ({ turn }) => turn,
    );
    expect([new Set([first, second, third]).size, ...rest]).toEqual([3, second, third]);
    const { stdout } = await box.cli(['changes']);
    expect(stdout.match(/^turn \w+|\w+\.md$/gm)).toEqual([
      `turn ${first}`,
      `turn ${second}`,
      'README.md',
      'notes.md',
      `turn ${third}`,
    ]);
  });

  test("`last` is the calling agent's latest, for diff, commit and undo", async () => {
    const { box, ann, status } = prompted();
    expect(ann.diff({ turn: 'last' }).files.map(({ path }) => path)).toEqual(['README.md', 'notes.md']);
    await ann.commit({ turn: 'last' });
    expect((await box.cli(['undo', '--turn', 'last', '--json'])).json.restored.sort()).toEqual([
      'cart.js',
      'price.js',
    ]);
    expect([box.read('cart.js'), status()]).toEqual([withTax(CART), ' M cart.js\n']);
  });

  test('undo leaves what is committed, and names the shared changes of that turn alone', async () => {
    const { ws, box, ann, bob } = team();
    const share = (name) => {
      const ends = [ann, bob].map((agent) => agent.begin({ tool: 'Bash', command: 'make' }));
      ws.sh(`echo 1 > ${name}`);
      return ends.flatMap((end) => end())[0].id;
    };
    ann.prompt('Build it');
    share('earlier.txt');
    ann.prompt('Make the rate a constant');
    ann.edit('cart.js', '0.2', 'RATE');
    await ann.commit();
    ann.edit('cart.js', 'money', 'cents');
    const shared = [share('either.txt')];
    expect(await ann.commit({ turn: 'last', dryRun: true })).toMatchObject({ shared });
    const { json } = await box.cli(['undo', '--turn', 'last', '--json']);
    expect([json.shared, box.read('cart.js')]).toEqual([shared, withTax(CART)]);
  });

  test('`last` does not pass over the work of an agent that has none', async () => {
    const { box, member } = prompted();
    member('script').write('report.txt', 'Built\n');
    const { stderr } = await box.cli(['undo', '--turn', 'last']);
    expect([stderr, box.exists('price.js')]).toEqual([expect.stringContaining('--agent script'), true]);
  });

  test('a run under `exec` is one', async () => {
    const { box } = prompted();
    await box.start();
    await exec(box.guard(), ['sh', '-c', 'echo built > report.txt'], { agent: 'worker' });
    const { json } = await box.cli(['undo', '--turn', 'last', '--yes', '--json']);
    expect(json.restored).toEqual(['report.txt']);
  });

  test('undo --agent --since leaves earlier work', async () => {
    const { ws, box } = prompted();
    await box.cli(['undo', '--agent', 'ann', '--since', ws.changes()[1].at]);
    expect([box.exists('README.md'), box.exists('notes.md'), box.read('cart.js')]).toEqual([
      false,
      false,
      withNet(withTax(CART)),
    ]);
  });
});
