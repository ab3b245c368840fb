import fs from 'node:fs';
import { expect, test } from 'vitest';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

const COMMAND = { command: 'grep -n "a\\|b" scripts/bash/x.sh\ngit status' };

test.each([
  ['shim', 'shim'],
  ['shim', 'node'],
  ['node', 'shim'],
  ['node', 'node'],
])(
  "a save during or after a command that only reads is nobody's (%s before, %s after)",
  async (first, last) => {
    const box = scratch({ git: true });
    box.write('a.txt', 'first\n');
    const id = await box.start();
    // File times are too coarse to order steps that follow each other this closely.
    for (const name of ['sessions', `sessions/${id}/metadata.json`, '.session-guard/state/active'])
      fs.utimesSync(box.path(name), 1e9, 1e9);
    const node = box.write('../shim/node', '#!/bin/sh\ncat >/dev/null; echo \'{"systemMessage":"started"}\'');
    fs.chmodSync(node, 0o755);
    box.write('../shim/state/runtime', `${node}\n${node}\n`);
    const shim = box.write('../shim/hooks/run.sh', fs.readFileSync(`${PACKAGE}/hooks/run.sh`));
    const send = async (input, env) => (await box.run('sh', [shim, 'claude'], { input, env })).stdout;
    const agents = { node: claudeAgent(box), shim: claudeAgent(box, { send }) };
    await agents.node.event('SessionStart');

    expect(await agents[first].before('Bash', COMMAND)).toEqual({});
    box.write('a.txt', 'saved by a person\n');
    expect(await agents[last].after('Bash', COMMAND)).toEqual({});
    await agents.node.event('Stop');

    const { changes } = JSON.parse((await box.cli(['changes', 'a.txt', '--json'])).stdout);
    expect(changes.map(({ certainty }) => certainty)).toEqual(['outside']);
  },
);
