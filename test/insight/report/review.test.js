import fs from 'node:fs';
import { expect, test } from 'vitest';
import { diffstat } from '../../../src/changes/diffstat.js';
import { netHistories } from '../../../src/changes/net.js';
import { setPrompt } from '../../../src/changes/store/prompts.js';
import { diffstatLine } from '../../../src/continuity/rules/diffstat-line.js';
import { blame, commit, diff, undo } from '../../../src/index.js';
import { toJsonLines } from '../../../src/lib/json.js';
import { engineIn, project } from '../../changes/engine.js';
import { claudeAgent } from '../../support/hook.js';
import { oneSession } from '../../support/report-page.js';
import { dataOf } from './support.js';

const handler = (name) => `export function ${name}(request) {\n  return reply(request, '${name}');\n}\n`;
const ROUTES = ['list', 'show', 'create'].map(handler).join('\n');

const reviewsOf = (box) => dataOf(box).unfiledChanges.reviews;
const ofAgent = (reviews, name) => reviews.find(({ agent, turn }) => agent === name && !turn);

/** Each row as `<state> <path> +<added> -<removed>`. */
function outline({ groups }) {
  return groups.flatMap(({ state, rows }) =>
    rows.map(({ path, lines }) => `${state} ${path}${lines ? ` +${lines.added} -${lines.removed}` : ''}`),
  );
}

/** Ann has two turns, of which the first has a subagent. Bob works in the same file. */
function twoAgents() {
  const engine = project({ 'src/routes.js': ROUTES, 'src/old.js': handler('legacy').repeat(5) });
  const { agent, record, box } = engine;
  box.git('config', 'user.name', 'Test');
  box.git('config', 'user.email', 'test@example.invalid');
  const [ann, helper, bob] = [agent('ann'), agent('helper', 'ann'), agent('bob')];
  setPrompt(record, ann.identity, 'Add an update route');
  ann.write('src/routes.js', `${ROUTES}\n${handler('update')}`);
  helper.write('test/routes.test.js', "test('update');\n");
  setPrompt(record, bob.identity, 'Page the list');
  bob.edit('src/routes.js', "'list')", "'list', { page: 1 })");
  setPrompt(record, ann.identity, 'Rename the old file');
  ann.write('src/legacy.js', `${handler('legacy').repeat(5)}// Deprecated.\n`);
  ann.run('rm src/old.js');
  return { ...engine, ann, bob };
}

test('everybody, each agent and each turn have the files, authors and counts that diff gives', () => {
  const { box } = twoAgents();
  const reviews = reviewsOf(box);
  expect(reviews.filter(({ turn }) => turn).map(({ agent }) => agent)).toEqual(['ann', 'bob', 'ann']);
  for (const { agent, turn, groups, lines } of reviews) {
    const { files } = diff(box.guard(), turn ? { turn: turn.id } : { agent });
    const shown = groups[0].rows.map(({ path, from, kind, lines, authors }) => ({
      ...{ path, from, kind, ...lines },
      agents: authors.flatMap(({ agents }) => agents),
    }));
    expect([groups.length, shown]).toEqual([1, files]);
    expect(lines.added).toBe(files.reduce((sum, { added }) => sum + added, 0));
  }
  expect(outline(ofAgent(reviews, 'bob'))).toEqual(['uncommitted src/routes.js +1 -1']);
  expect(outline(ofAgent(reviews, 'ann'))).toEqual([
    'uncommitted src/legacy.js +1 -0',
    'uncommitted src/routes.js +4 -0',
    'uncommitted test/routes.test.js +1 -0',
  ]);
});

test("the copied commands work from a subfolder, and committed work keeps its own diff beside others'", async () => {
  const { box, bob } = twoAgents();
  const [, commits] = ofAgent(reviewsOf(box), 'bob').commands;
  expect((await box.sh(`cd src && ${commits}`)).code).toBe(0);
  bob.write('src/pages.js', 'first();\n');
  bob.edit('src/pages.js', 'first', 'second');
  const { reviews, diffs } = dataOf(box).unfiledChanges;
  const review = ofAgent(reviews, 'bob');
  expect(outline(review)).toEqual(['uncommitted src/pages.js +1 -0', 'committed src/routes.js +1 -1']);
  expect(diffs[review.groups[1].rows[0].diff].text).not.toContain('update');
  expect(outline(ofAgent(reviews, 'ann'))).toContain('uncommitted src/routes.js +4 -0');

  expect((await box.sh(`cd test && ${review.groups[0].rows[0].undo.command}`)).code).toBe(0);
  expect(box.exists('src/pages.js')).toBe(false);
  await commit(box.guard(), { agent: 'ann', message: 'Update', yes: true });
  expect(outline(ofAgent(reviewsOf(box), 'ann'))).toContain('committed src/routes.js +4 -0');
});

test('counts are those of diff for new, binary and opaque files too, whatever algorithm the user has set', () => {
  const { box, agent } = project({ 'a.js': ROUTES, 'deps.lock': '1\n', '.gitattributes': '*.lock -diff\n' });
  box.git('config', 'diff.algorithm', 'patience');
  agent('ann').write('a.js', ['create', 'update', 'list'].map(handler).join('\n'));
  agent('ann').run('echo 1 > new.txt; printf "\\0\\1" > logo.png');
  agent('bob').write('deps.lock', '2\n');
  const reviews = reviewsOf(box);
  for (const agent of ['ann', 'bob']) {
    const { files } = diff(box.guard(), { agent });
    expect(outline(ofAgent(reviews, agent))).toEqual(
      files.map(({ path, added, removed }) => `uncommitted ${path} +${added} -${removed}`),
    );
  }
});

test('past 5,000 changes the latest files keep their counts, and the others are said to be left out', () => {
  const { box, agent, record, changes } = project({ 'busy.js': ROUTES, 'late.js': ROUTES });
  agent('ann').edit('busy.js', 'list', 'all');
  agent('bob').edit('late.js', 'show', 'find');
  // With Ann's latest edit, these fill the limit, so busy.js fits only if late.js is not counted first.
  const [first] = changes();
  const [{ path, before, after }] = first.files;
  const earlier = Array.from({ length: 4999 }, (_, index) => ({
    ...first,
    id: index.toString(16).padStart(12, '0'),
    at: '2020-01-01T00:00:00.000Z',
    files: [index % 2 ? { path, before, after } : { path, before: after, after: before }],
  }));
  earlier[0].files = [{ path, after: before }];
  fs.writeFileSync(`${record.store}/log/2020-01-01.jsonl`, toJsonLines(earlier));

  const { reviews } = dataOf(box, { since: '1d' }).unfiledChanges;
  expect(outline(reviews[0])).toEqual(['uncommitted late.js +1 -1', 'unexamined busy.js']);
  expect([reviews[0].isPartial, reviews[0].lines]).toEqual([true, undefined]);
  expect(outline(ofAgent(reviews, 'ann'))).toEqual(['unexamined busy.js']);
  const { added, removed } = diff(box.guard(), { agent: 'bob', paths: ['late.js'] }).files[0];
  expect(ofAgent(reviews, 'bob')).toMatchObject({ isPartial: false, lines: { added, removed } });

  const stats = diffstat(record, netHistories(record, changes()));
  expect(stats.map((stat) => diffstatLine(stat, String, String))).toEqual([
    'ann: 1 file not counted (past the size limit, or no longer kept)',
    'bob: +1 -1 in 1 file (late.js +1 -1)',
  ]);
});

test('work that builds on uncommitted lines says whose they are', () => {
  const { box, bob } = twoAgents();
  bob.edit('src/routes.js', "'update')", "'update', { partial: true })");
  const [{ state, rows }] = ofAgent(reviewsOf(box), 'bob').groups;
  expect([state, rows[0].why]).toEqual(['blocked', expect.stringContaining('uncommitted lines of ann')]);
});

test('undone work counts for nothing, and what git took away has the change that brings it back', async () => {
  const { box, agent } = project({ 'a.js': ROUTES, 'b.js': ROUTES });
  agent('ann').edit('a.js', 'list', 'all');
  agent('ann').write('new.js', ROUTES);
  await undo(box.guard(), { agent: 'ann' });
  box.git('commit', '--quiet', '--allow-empty', '--message=Later');
  agent('ann').edit('b.js', 'show', 'find');
  agent('bob').run('git stash -q');
  const { reviews, files } = dataOf(box).unfiledChanges;
  expect([outline(reviews[0]), reviews[0].fileCount]).toEqual([['gone b.js', 'gone new.js', 'gone a.js'], 0]);
  const stash = files[0].edits.at(-1);
  expect(stash).toMatchObject({ byGit: true, author: { agents: ['bob'] } });
  await box.sh(stash.undo.command);
  expect(box.read('b.js')).toContain('find');
});

test("a formatter's files are set apart, and a change of line ends can be seen", () => {
  const { box, agent } = project({ 'a.js': ROUTES, 'b.js': ROUTES, 'c.js': ROUTES });
  agent('ann').run(`sed -i "s/'/\\"/g" a.js; sed -i 's/$/\\r/' b.js; rm c.js`);
  const { reviews, diffs } = dataOf(box).unfiledChanges;
  const [{ rows, formatted, lines }] = reviews[0].groups;
  expect([rows, formatted.rows].map((some) => some.map(({ path }) => path))).toEqual([
    ['c.js'],
    ['a.js', 'b.js'],
  ]);
  expect(lines).toEqual({ added: 14, removed: 25 });
  expect(diffs[formatted.rows[1].diff].text).toContain('+}␍\n');
});

test.each([true, false])('a hand edit after the last hook is shown (git: %s)', (git) => {
  const { box } = project({ 'a.js': ROUTES }, { git });
  box.write('a.js', `${ROUTES}// Mine.\n`);
  expect(outline(reviewsOf(box)[0])).toEqual([`${git ? 'uncommitted' : 'untracked'} a.js +1 -0`]);
});

test("an artifact's authors are those of blame, after a move, an idle sed and a person's save", async () => {
  const { box, session, folder } = await oneSession({ git: true });
  const { agent, look, recording } = engineIn(box);
  recording.session = session.id;
  const at = (name) => `${folder}/artifacts/${name}`;
  look();
  for (const name of ['draft.md', 'idle.md', 'saved.md']) agent('ann').write(at(name), `# ${name}\n`);
  agent('bob').run(`mv ${at('draft.md')} ${at('moved.md')}; sed -i s/absent/x/ ${at('idle.md')}`);
  agent('bob').run(`echo 1 > ${at('run.txt')}`);
  box.write(at('saved.md'), '# saved.md\nMine.\n');
  const { artifacts } = dataOf(box).sessions[0];
  expect(artifacts.map(({ authors }) => authors.map(({ agents }) => agents.join()).join())).toEqual([
    'ann',
    'ann',
    'bob',
    'ann,',
  ]);
  for (const { name, authors, atMs } of artifacts) {
    const lines = blame(box.guard(), at(name));
    expect(authors).toEqual(
      lines.map(({ agent, certainty }) => ({ agents: agent ? [agent] : [], certainty })),
    );
    expect(atMs).toBe(Date.parse(lines.at(-1).at));
  }
});

test('destroyed work is listed until it is restored, with its masked command in a private report only', async () => {
  const { box } = project({ 'a.js': ROUTES, '.gitignore': '*.db\n' });
  box.write('dev.db', 'orders\n');
  await box.start('routes');
  const [ann, bob] = ['ann', 'bob'].map((conversation) => claudeAgent(box, { conversation }));
  await ann.write('a.js', `${ROUTES}\n${handler('update')}`);
  box.write('../tidy.sh', 'git reset -q --hard\n');
  await bob.bash(`sh ../tidy.sh ghp_${'a1B2'.repeat(9)} Nightingale`);
  const { destroyed } = dataOf(box);
  expect(destroyed).toMatchObject([
    {
      agent: 'claude-bob',
      command: 'sh ../tidy.sh [masked] Nightingale',
      files: [{ path: 'a.js', owner: 'claude-ann' }],
    },
  ]);
  expect(JSON.stringify(dataOf(box, {}))).not.toContain('tidy.sh');
  expect((await box.cli(['history', 'forget', 'Nightingale', '--yes'])).code).toBe(0);
  expect((await box.sh('grep -rl Nightingale .git')).stdout).toBe('');
  await box.sh(destroyed[0].undo);
  expect([box.read('a.js'), dataOf(box).destroyed]).toEqual([expect.stringContaining('update'), []]);

  await bob.bash('rm dev.db');
  expect(dataOf(box).destroyed).toMatchObject([{ command: 'rm dev.db', files: [{ path: 'dev.db' }] }]);
});
