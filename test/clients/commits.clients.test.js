import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CLIENTS_FOLDER } from '../support/clients.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { opencode } from './rigs/opencode.js';
import { patchOf } from './rigs/rig.js';
import { guarded, inOrder, play } from './story.js';

const CART = `export function total(items) {
  const net = sum(items);
  const tax = net * 0.2;
  return net + tax;
}
`;

/** The real husky, lint-staged and Prettier, which are pinned beside the clients. */
async function linted() {
  const { box } = await guarded(['claude', 'codex', 'opencode']);
  fs.symlinkSync(CLIENTS_FOLDER, box.path('node_modules'));
  fs.appendFileSync(box.path('.gitignore'), '\nnode_modules\n');
  box.write('package.json', { private: true, 'lint-staged': { 'src/*.js': 'prettier --write' } });
  box.write('.husky/pre-commit', 'lint-staged\n');
  box.write('src/cart.js', CART);
  const { code, stderr } = await box.sh(
    'git add --all && git commit --quiet --message=Files && node_modules/.bin/husky',
  );
  expect(code, stderr).toBe(0);
  return box;
}

test('three agents and a person share a hunk, and each agent gets a commit of exactly its own lines', async () => {
  const box = await linted();
  const [cart, at] = [box.path('src/cart.js'), inOrder()];
  const editByHand = () =>
    box.write(cart, box.read(cart).replace('return net + tax', 'return round(net + tax)'));
  const claudeSteps = [
    claude.read(cart),
    claude.edit(cart, 'net * 0.2', "net*rateOf('de'"),
    at(
      { reached: 'claude edited', wait: 'codex edited', first: editByHand },
      claude.shell('git add src/cart.js && git commit -m Rate'),
    ),
    at({ reached: 'committing' }, claude.shell('session-guard commit -m Rate')),
    claude.read(cart),
    claude.edit(cart, "rateOf('de'", "rateOf('de')"),
    at({ wait: 'opencode edited' }, claude.shell('session-guard commit -m Rate')),
    at({ reached: 'claude committed' }, 'Committed.'),
  ];
  const codexSteps = [
    at(
      { wait: 'claude edited' },
      codex.patch(
        patchOf(
          '*** Update File: src/cart.js\n@@\n-  const net = sum(items);\n+  const net = sum(items.map(price));\n',
        ),
      ),
    ),
    at(
      { reached: 'codex edited', wait: 'opencode committed' },
      codex.shell('git add src/cart.js && git commit -m Prices'),
    ),
    codex.shell('session-guard commit -m Prices'),
    at({ reached: 'codex tried' }, 'The sandbox does not let me commit.'),
  ];
  const opencodeSteps = [
    at(
      { wait: 'committing' },
      opencode.write(box.path('src/money.js'), 'export const round = (n) => Math.round( n )\n'),
    ),
    at(
      { reached: 'opencode edited', wait: 'claude committed' },
      opencode.shell('git add -A && git commit -m Money'),
    ),
    opencode.shell('session-guard commit -m Money'),
    at({ reached: 'opencode committed', wait: 'codex tried' }, 'Committed.'),
  ];
  const [ofClaude, ofCodex, ofOpenCode] = await Promise.all(
    [
      [claude, claudeSteps],
      [codex, codexSteps],
      [opencode, opencodeSteps],
    ].map(([client, main]) =>
      play(client, box, { prompt: 'Do your task and commit it SCRIPT:main', scripts: { main } }),
    ),
  );

  expect(ofClaude.saw('main', 0)).toMatch(/You are claude-\w+\./);
  expect(ofClaude.saw('main', 3)).toMatch(
    /codex-\w+ has uncommitted changes in src\/cart.js.*session-guard commit -m/s,
  );
  expect(ofClaude.saw('main', 4)).toMatch(/The pre-commit hook failed.*SyntaxError/s);
  expect(ofOpenCode.saw('main', 2)).toMatch(/refused this call.*run: session-guard commit -m/s);
  expect(ofCodex.saw('main', 3)).toContain("Git's folder is read-only here");
  const byPerson = await box.cli(['commit', '--agent', 'codex', '-m', 'Prices']);
  expect(byPerson.code, byPerson.stdout + byPerson.stderr).toBe(0);

  const log = box.git('log', '-3', '--reverse', '--patch', '--unified=0', '--format=%(trailers:key=Agent)');
  expect(log.match(/^Agent: [a-z]+|^\+[^+].*/gm)).toEqual([
    'Agent: claude',
    '+  const tax = net * rateOf("de");',
    'Agent: opencode',
    '+export const round = (n) => Math.round(n);',
    'Agent: codex',
    '+  const net = sum(items.map(price));',
  ]);
  expect(box.git('diff', 'HEAD', '--', 'src').match(/^[+-] .*/gm)).toEqual([
    '-  return net + tax;',
    '+  return round(net + tax);',
  ]);
  expect([box.git('diff', '--cached'), box.git('stash', 'list')]).toEqual(['', '']);
});
