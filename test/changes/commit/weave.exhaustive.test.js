// The choice of lines alone, without git, which allows many more runs of the same model.
import { expect, test } from 'vitest';
import { pickLines } from '../../../src/changes/commit/rules/pick.js';
import { weaveOf } from '../../../src/changes/commit/rules/weave.js';
import { effort } from '../../support/effort.js';
import { Model } from './model.js';

const AGENTS = ['ann', 'bob', 'cy'];
const linesOf = (files, id) =>
  [...files.values()]
    .find((file) => file.id === id)
    ?.text.split('\n')
    .slice(0, -1) ?? [];

test('a commit of only some edits is found again among the braces and stock lines of others', () => {
  for (let seed = 0; seed < effort({ brief: 30, full: 1500 }); seed++) {
    const model = new Model(seed, { isUnborn: false });
    model.files.length = 1;
    const [{ id }] = model.files;
    const versions = [linesOf(model.render(), id)];
    const steps = [];
    const committed = () =>
      linesOf(
        model.render((op) => op.isCommitted),
        id,
      );
    for (let round = 0; round < 20; round++) {
      const agent = model.pick(AGENTS);
      model.act(agent, { onlyLines: true });
      const change = {
        id: `${round}`,
        at: `${100 + round}`,
        agent,
        certainty: 'named',
        byEditTool: seed % 2 === 0,
      };
      const [before, after] = [round, round + 1].map((version) => ({
        path: 'orders.js',
        version: `${version}`,
      }));
      versions.push(linesOf(model.render(), id));
      steps.push({ change, order: round, before, after });
      if (model.below(3) > 0) continue;

      const committer = model.pick(AGENTS);
      const own = model.ops.filter((op) => op.author === committer && !op.isCommitted);
      const mustWait = own
        .flatMap(({ needs }) => needs)
        .some((op) => !op.isCommitted && op.author !== committer);
      const weave = weaveOf(steps, ({ version }) => versions[version]);
      const { lines, rivals } = pickLines(weave, committed(), (other) => other?.agent === committer);
      expect(rivals.length > 0, `seed ${seed}, round ${round}`).toBe(mustWait);
      if (mustWait) continue;
      for (const op of own) op.isCommitted = true;
      expect(
        lines.map(({ text }) => text),
        `seed ${seed}, round ${round}`,
      ).toEqual(committed());
    }
  }
}, 120_000);
