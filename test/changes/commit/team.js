import fs from 'node:fs';
import { setPrompt } from '../../../src/changes/store/prompts.js';
import { commit, diff } from '../../../src/index.js';
import { project } from '../engine.js';

export const CART = `import { round } from './money.js';

export function total(items) {
  const net = sum(items);
  const tax = net * 0.2;
  return round(net + tax);
}
`;

/** Ann and Bob in one checkout. Each commits and diffs through the library, as the agent that it is. */
export function team(files = { 'cart.js': CART }) {
  return teamIn(project(files));
}

export function teamIn(ws) {
  const { box, record } = ws;
  const member = (id, parent) => {
    const agent = ws.agent(id, parent);
    const guard = () =>
      box.guard({ directory: record.checkout, actor: { kind: 'agent', agent: agent.identity } });
    return {
      ...agent,
      prompt: (text) => setPrompt(record, agent.identity, text),
      diff: (options) => diff(guard(), options),
      commit: (options) => commit(guard(), { message: `Work of ${id}`, ...options }),
    };
  };
  return {
    ws,
    box,
    member,
    ann: member('ann'),
    bob: member('bob'),
    committed: (name) => box.git('show', `HEAD:${name}`),
    status: () => box.git('status', '--porcelain', '--', '.', ':!.session-guard'),
    hook(name, script) {
      fs.chmodSync(
        box.write(name.includes('/') ? name : `.git/hooks/${name}`, `#!/bin/sh\n${script}\n`),
        0o755,
      );
    },
  };
}
