import { expect, test } from 'vitest';
import { diff, stats, status, summary } from '../../src/index.js';
import { briefingOf } from '../continuity/support.js';
import { project } from '../protect/team.js';
import { dataOf } from './report/support.js';

const handler = (name) => `export function ${name}(request) {\n  return reply(request, '${name}');\n}\n`;
const outline = (files) => files.map(({ path, added, removed }) => `${path} +${added} -${removed}`).sort();

function rowsOf({ groups }, wanted) {
  const rows = groups.flatMap(({ state, rows, formatted }) =>
    state === wanted ? [...rows, ...formatted.rows] : [],
  );
  return rows.map(({ path, lines }) => ({ path, ...lines }));
}

async function twoAgents() {
  const { box, join } = project({ history: true });
  box.write('routes.js', ['list', 'show', 'create', 'remove'].map(handler).join('\n'));
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Routes');
  const id = await box.start();
  return { box, id, ann: await join('ann'), bob: await join('bob') };
}

test('status, show, stats, the briefing, the page and the closing summary agree with diff', async () => {
  const { box, id, ann, bob } = await twoAgents();
  // Bob's first work is discarded, and Ann then changes that file.
  await bob.edit('README.md', 'one', 'discarded');
  await bob.bash('git checkout -q README.md');
  await ann.edit('README.md', 'two', 'second');
  // Bob takes a line back by hand, around Ann's edit.
  await bob.edit('src/a.ts', 'one\n', 'debug();\none\n');
  await ann.edit('src/a.ts', 'two', 'two\nthree');
  await bob.edit('src/a.ts', 'debug();\n', '');
  // Ann moves a block, which git must count, and formats Bob's new lines with the rest.
  await bob.edit('routes.js', "'remove');\n}\n", `'remove');\n}\n\n${handler('update')}`);
  await ann.edit(
    'routes.js',
    ['list', 'show'].map(handler).join('\n'),
    ['show', 'list'].map(handler).join('\n'),
  );
  await ann.bash(`sed -i "s/'/\\"/g" routes.js`);
  await bob.bash('rm src/b.ts; echo 2.0 > VERSION');
  await bob.write(`sessions/${id}/artifacts/notes/plan.md`, '# Plan\n');
  await ann.write('scratch.js');
  await ann.bash('rm scratch.js');

  const guard = box.guard();
  const [{ agents }, { diffstat }] = [status(guard), summary(guard)];
  const { reviews } = dataOf(box).sessions[0].changed;
  const everybody = diff(guard).files;
  const briefing = await briefingOf(box, 'newcomer');
  for (const { path, agents: authors } of everybody)
    expect(briefing.match(`> ${path} \\((?:deleted, )?by (.*)\\)`)[1].split(', ').sort()).toEqual(
      authors.sort(),
    );
  expect(briefing.match(/^> .*\(.*by /gm)).toHaveLength(everybody.length);
  const total = (files, key) => files.reduce((sum, file) => sum + file[key], 0);
  const lines = { added: total(everybody, 'added'), removed: total(everybody, 'removed') };
  expect(stats(guard).changed).toEqual({ files: everybody.length, ...lines, uncountedFiles: 0 });
  expect([reviews[0].fileCount, reviews[0].lines]).toEqual([everybody.length, lines]);

  const diffs = [ann, bob].map((agent) => [agent.id, diff(guard, { agent: agent.id }).files]);
  expect(diffs.map(([, files]) => files.length)).toEqual([3, 4]);
  await box.cli(['closeout', id]);
  for (const [agent, files] of diffs) {
    expect(agents.find(({ id }) => id === agent).filesWritten.sort()).toEqual(
      files.map(({ path }) => path).sort(),
    );
    expect(outline(diffstat.find((stat) => stat.agent === agent).files)).toEqual(outline(files));
    const review = reviews.find((other) => other.agent === agent && !other.turn);
    expect(outline(rowsOf(review, 'uncommitted'))).toEqual(outline(files));
    expect(box.read(`sessions/${id}/session-summary.md`)).toContain(
      `${agent}: +${total(files, 'added')} -${total(files, 'removed')} in ${files.length} files`,
    );
  }
});

test('work that is committed on another branch counts everywhere', async () => {
  const { box, ann, bob } = await twoAgents();
  await bob.event('SessionEnd');
  await ann.bash('git switch -qc spike');
  await ann.write('cursor.js', handler('cursor'));
  await ann.bash('git add cursor.js && git commit -qm Spike && git switch -q main');
  const files = [{ path: 'cursor.js', added: 3, removed: 0 }];
  expect(rowsOf(dataOf(box).sessions[0].changed.reviews[0], 'committed')).toEqual(files);
  expect(summary(box.guard()).diffstat).toEqual([{ agent: ann.id, files }]);
  expect(status(box.guard()).agents[0].filesWritten).toEqual(['cursor.js']);
});

test('a file whose versions were forgotten is said to be uncounted', async () => {
  const { box, ann } = await twoAgents();
  await ann.edit('routes.js', 'list', 'Nightingale');
  await box.cli(['history', 'forget', 'Nightingale', '--yes']);
  expect(summary(box.guard()).diffstat).toEqual([{ agent: ann.id, files: [], uncountedFiles: 1 }]);
});

test.each(['git reset -q --hard', 'git stash -q'])(
  "an agent's own %s is on a private page with its command",
  async (command) => {
    const { box, ann } = await twoAgents();
    await ann.edit('routes.js', 'list', 'all');
    await ann.bash(command);
    const [{ changed, events }] = dataOf(box).sessions;
    expect(changed.files[0].edits.at(-1)).toMatchObject({ byGit: true, command });
    expect(events.at(-1).slice(1)).toEqual(['reverted', 0, 'routes.js', 'by git', command]);
    expect(JSON.stringify(dataOf(box, {}))).not.toContain(command);
  },
);

test("the closing summary's files are those of the record, without what a pull brought or a rename left", async () => {
  const { box, id, ann } = await twoAgents();
  await ann.bash('mv routes.js paths.js');
  await box.run('sh', [
    '-ec',
    'git clone -q . ~/up; cd ~/up; echo up > theirs.md; git add .; git commit -qm Up',
  ]);
  await ann.bash('git pull -q ~/up HEAD');
  box.write('by-hand.md', 'Written after the last hook.\n');
  await box.cli(['closeout', id]);
  expect(box.read(`sessions/${id}/session-summary.md`)).toContain(
    '### Project files changed\n\n- `by-hand.md` (uncommitted)\n- `paths.js` (uncommitted)\n\n',
  );
});

test("work that builds on another's lines has the same counts on the page as in the summary", async () => {
  const { box, ann, bob } = await twoAgents();
  await ann.edit('src/a.ts', 'one', 'const retries = 3;');
  await bob.edit('src/a.ts', 'retries = 3', 'retries = 5');
  const review = dataOf(box).sessions[0].changed.reviews.find(({ agent }) => agent === bob.id);
  const { files } = summary(box.guard()).diffstat.find(({ agent }) => agent === bob.id);
  expect([outline(rowsOf(review, 'blocked')), outline(files)]).toEqual([
    ['src/a.ts +1 -1'],
    ['src/a.ts +1 -1'],
  ]);
});

test("the page and diff say what is uncommitted in another worktree, and the page's command commits it", async () => {
  const { box, join } = project();
  box.git('worktree', 'add', '--quiet', '-b', 'topic', '../my topic');
  await box.start();
  const cwd = box.path('../my topic');
  const bob = await join('bob', { cwd });
  await bob.edit('src/a.ts', 'one', 'first');
  await bob.bash('git commit -qam First');
  await bob.edit('src/b.ts', 'two', 'second\nthird');

  const review = dataOf(box).sessions[0].changed.reviews.find(({ agent }) => agent === bob.id);
  expect(outline(rowsOf(review, 'committed'))).toEqual(['src/a.ts +1 -1']);
  expect(outline(rowsOf(review, 'uncommitted'))).toEqual(['src/b.ts +2 -1']);
  for (const command of [['diff'], ['commit', '-m', 'Second']])
    expect((await box.cli([...command, '--agent', 'bob'])).stderr).toMatch(
      /1 uncommitted file in .*my topic/,
    );
  await box.run('sh', ['-c', review.commands[1]]);
  expect(box.git('-C', cwd, 'show', 'HEAD:src/b.ts')).toBe('one\nsecond\nthird\n');
});

test('destroyed work is still listed after a formatter has run over what was left', async () => {
  const { box, ann, bob } = await twoAgents();
  await ann.edit(
    'routes.js',
    "reply(request, 'show')",
    "reply(request, 'show', cachedFor(oneHour, perUser), etag, gzip)",
  );
  box.git('checkout', 'routes.js');
  await bob.event('Stop');
  expect(status(box.guard()).destroyed).toHaveLength(1);
  await bob.bash(`sed -i "s/'/\\"/g" routes.js`);
  expect(status(box.guard()).destroyed).toMatchObject([{ files: [{ path: 'routes.js' }] }]);
});

test("a file that another agent has renamed is in its writer's review once", async () => {
  const { box, ann, bob } = await twoAgents();
  await ann.write('plan.md', '# Plan\nRetry three times.\n');
  await bob.bash('mv plan.md roadmap.md');
  const { groups } = dataOf(box).sessions[0].changed.reviews.find(({ agent }) => agent === ann.id);
  expect(groups).toMatchObject([{ state: 'uncommitted', rows: [{ path: 'plan.md', file: 0 }] }]);
});
