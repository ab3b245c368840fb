import { describe, expect, test } from 'vitest';
import { runHook } from '../../../src/hooks/run.js';
import { HOSTS } from '../../../src/hosts/registry.js';
import { fixtureNames, payloadOf } from '../../hosts/payloads.js';
import { PROTOCOLS } from '../../hosts/protocols.js';
import { effort } from '../../support/effort.js';
import { scratch } from '../../support/scratch.js';

const MALFORMED = ['', '\n', '{"session_id":', 'null', '[]', '"text"', '{}', '{"hook_event_name":"Novel"}'];

/** The brief pass starts the executable in one test for each host, and otherwise calls the hook in this process. */
const ALWAYS_SPAWN = effort({ brief: false, full: true });

describe.each(HOSTS)('session-guard hook, called by $name', (host) => {
  const { entry = host.name, hookEnv, hear, withInput, silence, ignoresRewrite } = PROTOCOLS[host.name];

  async function guarded({ spawn = ALWAYS_SPAWN } = {}) {
    const box = scratch({ config: {} });
    const id = await box.start();
    box.write('sub/keep', '');
    async function printedFor(input) {
      if (!spawn) return runHook(entry, input, { ...box.env, ...hookEnv });
      const { code, stdout } = await box.cli(['hook', entry], { input, env: hookEnv });
      expect(code).toBe(0);
      return stdout;
    }
    async function send(input) {
      const stdout = await printedFor(input);
      return stdout ? JSON.parse(stdout) : undefined;
    }
    const payload = (name, swaps) => payloadOf(host.name, name, box.root, swaps);
    return { box, id, send, payload, fire: (name, swaps) => send(JSON.stringify(payload(name, swaps))) };
  }

  test('briefs the agent, then is silent on ordinary work', async () => {
    const { box, id, fire, payload } = await guarded();
    box.write('a.md', 'hello\n');
    expect(hear(await fire('start')).context).toContain(id);
    const agentOf = (name) => host.parse(payload(name), {})?.agent.id;
    for (const name of fixtureNames(host.name, /^(before-(?!spawn)|after-|ignored)/)) {
      // A payload from another conversation would rightly be answered with a briefing.
      if (!agentOf(name) || agentOf(name) === agentOf('start'))
        expect(await fire(name), name).toEqual(silence);
    }
  });

  test('redirects a write into an invented session', async () => {
    const { box, id, fire, payload } = await guarded({ spawn: true });
    const swaps = { 'a.md': 'sessions/session-mine/artifacts/docs/a.md' };
    const { input, refusal } = hear((await fire('before-write', swaps)) ?? {});
    expect(refusal).toBeUndefined();
    const path = box.path('sessions', id, 'artifacts/docs/a.md');
    if (ignoresRewrite) {
      box.write(swaps['a.md'], 'hello\n');
      expect(hear(await fire('after-write', swaps)).context).toContain(`${id}/artifacts/docs/a.md`);
      expect(box.read(path)).toBe('hello\n');
    } else {
      const { call } = host.parse(withInput(payload('before-write', swaps), input), {});
      expect(call.changes).toEqual([{ action: 'write', path, content: 'hello\n' }]);
    }
  });

  test.each(['mkdir -p sessions/session-mine', 'session-start --force mine'])('refuses %s', async (pwd) => {
    const { id, fire } = await guarded();
    expect(hear(await fire('before-shell', { pwd })).refusal).toContain(id);
  });

  // VS Code reports no end.
  test.each(fixtureNames(host.name, /^end$/))('leaves the session active at the %s', async (end) => {
    const { box, id, fire } = await guarded();
    for (const name of ['start', 'turn-end', end])
      expect(hear((await fire(name)) ?? {}).refusal).toBeUndefined();
    expect(box.activeIds()).toEqual([id]);
    expect(box.events(id, 'joined')).toMatchObject([{ host: host.name }]);
    expect(box.events(id, 'left')).toHaveLength(1);
  });

  test('lets the tool run when the payload is empty, malformed or unknown', async () => {
    const { send } = await guarded();
    for (const input of MALFORMED) {
      const answer = await send(input);
      expect(hear(answer ?? {}), input).toEqual({});
      if (silence) expect(answer, input).toBeTypeOf('object');
    }
  });
});
