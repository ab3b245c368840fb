// Blame of committed lines, after git has moved them between branches and after their changes have expired.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { blame } from '../../src/changes/queries.js';
import { prune } from '../../src/changes/retention/prune.js';
import { setPrompt } from '../../src/changes/store/prompts.js';
import { forgetFiles, forgetInPrompts } from '../../src/changes/upkeep.js';
import { textEraser } from '../../src/forget/eraser.js';
import { PACKAGE } from '../support/scratch.js';
import { engineIn, project } from './engine.js';

const YEAR = 365 * 86_400_000;
const fn = (name) => `function ${name}(cart) {\n  return cart.${name}Cents / 100;\n}\n`;
const BASE = `import { log } from './log.js';\n\n${fn('net')}\n${fn('gross')}`;

function expire(ws) {
  ws.look();
  prune(ws.record, { now: Date.now() + YEAR, expireBefore: Date.now() + YEAR / 2, mostBytes: 1e9 });
}

const lines = (ws, name = 'cart.js') => blame(ws.box.guard(), name);
/** The text of each agent's lines. */
function written(ws, name) {
  const texts = {};
  for (const { agent, text } of lines(ws, name)) if (agent) texts[agent] = `${texts[agent] ?? ''}${text}\n`;
  return texts;
}

const WAYS = {
  'a fast-forward': 'git merge -q --ff-only side',
  'a merge': 'git merge -q --no-edit side',
  'a rebase': 'git -C ../side rebase -q "$(git rev-parse HEAD)"; git merge -q --ff-only side',
  'a squash': 'git merge -q --squash side; git commit -qm Squashed',
  'a cherry-pick': 'git cherry-pick side~1 side',
};

describe.each(Object.entries(WAYS))('work from a worktree that arrives by %s', (way, command) => {
  test('keeps its writers, also a year after the worktree and its branch have gone', () => {
    const ws = project({ 'cart.js': BASE });
    ws.sh('git worktree add -q ../side');
    const side = engineIn(ws.box, { checkout: `${ws.box.base}/side` });
    side.look();
    const [ann, bob] = [side.agent('ann'), side.agent('bob')];
    setPrompt(ws.record, ann.identity, 'Add the tax');
    ann.edit('cart.js', fn('gross'), `${fn('gross')}\n${fn('tax')}`);
    ann.run('git commit -qam Tax');
    bob.edit('cart.js', 'grossCents', 'totalCents');
    bob.run('git commit -qam Total');
    if (way !== 'a fast-forward') {
      ws.box.write('cart.js', `${fn('mine')}${BASE}`);
      ws.sh('git commit -qam Mine');
      ws.look();
    }
    ws.sh(command);
    ws.look();
    const expected = { ann: `\n${fn('tax')}`, bob: '  return cart.totalCents / 100;\n' };
    expect(written(ws)).toEqual(expected);

    ws.sh('git worktree remove ../side; git branch -qD side');
    expire(ws);
    expect(ws.changes()).toEqual([]);
    expect(written(ws)).toEqual(expected);
    expect(lines(ws).at(-1)).toMatchObject({ agent: 'ann', prompt: 'Add the tax', certainty: 'named' });
  });
});

test('work that is rebased in its own checkout keeps its writer', () => {
  const ws = project({ 'cart.js': BASE });
  const ann = ws.agent('ann');
  ann.run('git checkout -qb tax');
  ann.edit('cart.js', fn('gross'), `${fn('gross')}\n${fn('tax')}`);
  ann.run('git commit -qam Tax; git checkout -q main');
  ws.box.write('cart.js', `${fn('mine')}${BASE}`);
  ws.sh('git commit -qam Mine');
  ws.agent('bob').run('git rebase -q main tax');
  expect(written(ws)).toEqual({ ann: `\n${fn('tax')}` });
  expire(ws);
  expect([ws.changes(), written(ws)]).toEqual([[], { ann: `\n${fn('tax')}` }]);
});

function expiredWork(prompt = 'Add the tax') {
  const ws = project({ 'cart.js': BASE });
  const ann = ws.agent('ann');
  setPrompt(ws.record, ann.identity, prompt);
  ann.edit('cart.js', fn('gross'), `${fn('gross')}\n${fn('tax')}`);
  ws.sh('git commit -qam Tax');
  expire(ws);
  return ws;
}

describe('expired work', () => {
  test('follows a rename, and later edits around it', () => {
    const ws = expiredWork();
    ws.sh('git mv cart.js "bäsket 1.js"; git commit -qm Rename');
    ws.box.write('bäsket 1.js', `// uncommitted\n${ws.box.read('bäsket 1.js')}`);
    expect(written(ws, 'bäsket 1.js')).toEqual({ ann: `\n${fn('tax')}` });
  });

  test('keeps its writers in a file of over 1 MB, in a small archive', () => {
    const rows = Array.from({ length: 51_000 }, (_, n) => `${n},part-${n},${n % 97}.50\n`).join('');
    const ws = project({ 'prices.csv': 'id,name,price\n' });
    ws.agent('ann').write('prices.csv', `id,name,price\n${rows}`);
    ws.agent('bob').edit('prices.csv', 'part-7,', 'bolt,');
    ws.sh('git commit -qam Prices');
    expire(ws);
    expect(ws.changes()).toEqual([]);
    const agents = lines(ws, 'prices.csv').map(({ agent }) => agent);
    expect([agents[0], agents[1], agents[8], agents.at(-1)]).toEqual([null, 'ann', 'bob', 'ann']);
    expect(ws.sh(`cat '${ws.record.store}'/authors/*`).length).toBeLessThan(2000);
  });

  test("is not given the person's braces and blank lines", () => {
    const ws = expiredWork();
    ws.box.write('cart.js', `${BASE}\n${fn('first')}\n${fn('tax')}\n${fn('last')}`);
    ws.sh('git commit -qam Mine');
    const owned = lines(ws).filter(({ agent }) => agent);
    expect(owned.filter(({ text }) => text !== '').map(({ line }) => line)).toEqual([15, 16, 17]);
  });

  test('is not given lines that the person removed and wrote again', () => {
    const ws = expiredWork();
    for (const text of [BASE, `// Prices\n${BASE}\n${fn('tax')}`]) {
      ws.box.write('cart.js', text);
      ws.sh('git commit -qam Mine');
    }
    expect(written(ws)).toEqual({});
  });

  test('keeps 200 characters of its prompt, masked, which can still be forgotten', () => {
    const key = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const ws = expiredWork(`Ask Zaphod. ${'Add the tax. '.repeat(13)}Use ${key} ${'and more '.repeat(30)}`);
    const prompt = () => blame(ws.box.guard(), 'cart.js', { raw: true }).at(-1).prompt;
    expect(prompt()).toMatch(/^Ask Zaphod.{190}$/);
    expect(prompt()).not.toContain('a1B2');
    forgetInPrompts(ws.record, ({ text }) => text.replace('Zaphod', '******'));
    expect(ws.sh(`grep -rl Zaphod '${ws.record.store}' || true`)).toBe('');
  });

  test('goes with `changes --forget`, also under a later name', () => {
    const ws = expiredWork();
    ws.sh('git mv cart.js basket.js; git commit -qm Rename');
    expire(ws);
    forgetFiles(ws.record, ['basket.js']);
    expect(written(ws, 'basket.js')).toEqual({});
    expect(fs.readdirSync(`${ws.record.store}/authors`)).toEqual([]);
  });

  test('loses the start of a forgotten text at which its prompt was cut', () => {
    const phrase = 'the Andromeda merger closes on Friday';
    const ws = expiredWork(`${'Add the tax. '.repeat(14)}${phrase}`);
    expect(lines(ws).at(-1).prompt).toContain('Andromeda');
    forgetInPrompts(ws.record, textEraser(phrase, []).inPrompt);
    expect(lines(ws).at(-1).prompt).toBe('Add the tax. '.repeat(14));
  });

  // Never edit the fixture: every later release must read it.
  test('is read from an archive of format 1', () => {
    const frozen = JSON.parse(fs.readFileSync(`${PACKAGE}/test/fixtures/authors-format-1.json`, 'utf8'));
    // The first is the very version that was archived, and the second is recognised by its lines.
    for (const start of ['', '// Prices\n']) {
      const ws = project({ 'cart.js': `${start}${BASE}\n${fn('tax')}` });
      for (const [name, text] of Object.entries(frozen)) ws.box.write(`${ws.record.store}/${name}`, text);
      expect(written(ws)).toEqual({ ann: `\n${fn('tax')}` });
      expect(lines(ws).at(-1).prompt).toBe('Add the tax');
    }
  });
});
