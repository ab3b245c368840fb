import { describe, expect, test } from 'vitest';
import { hasAgentMarker } from '../../src/agents/identity.js';
import { HOSTS } from '../../src/hosts/registry.js';
import { subscriptions } from '../../src/hosts/table.js';
import { Plan } from '../../src/install/plan.js';
import { itemsOf } from '../../src/install/wiring.js';
import { damaged, fixtureNames, payloadOf } from './payloads.js';
import { PROTOCOLS } from './protocols.js';

const path = expect.stringMatching(/^(\/ws\/)?a\.md$/);
const WRITE = { kind: 'files', changes: [{ action: 'write', path, content: 'hello\n' }] };
const EDIT = {
  kind: 'files',
  changes: [{ action: 'edit', path, replacements: [{ from: 'hello', to: 'bye' }] }],
};
const SHELL = { kind: 'shell', command: 'pwd' };

const EVENTS = {
  start: { kind: 'agent-start' },
  prompt: { kind: 'prompt' },
  'shell-env': { kind: 'shell-env' },
  'before-write': { kind: 'before-tool', call: WRITE },
  'before-edit': { kind: 'before-tool', call: EDIT },
  'before-read': { kind: 'before-tool', call: { kind: 'read', path } },
  'before-shell': { kind: 'before-tool', call: SHELL },
  'before-spawn': { kind: 'before-tool', call: { kind: 'spawn' } },
  'after-write': { kind: 'after-tool', call: WRITE },
  'after-shell': { kind: 'after-tool', call: SHELL },
  'turn-end': { kind: 'turn-end' },
  'calls-ended': { kind: 'calls-ended' },
  dialog: { kind: 'dialog' },
  'unjudged-call': { kind: 'unjudged-call' },
  compaction: { kind: 'compaction' },
  end: { kind: 'agent-end' },
};

describe.each(HOSTS)('$name', (host) => {
  const { hear, withInput, shellEnv, silence, ignoresRewrite, dropsPromptContext } = PROTOCOLS[host.name];
  const named = (pattern) => fixtureNames(host.name, pattern);

  function exchange(name, verdictOf = () => ({})) {
    const payload = payloadOf(host.name, name);
    const event = host.parse(payload, {});
    // Any lines before the last are for the person.
    return { payload, event, answer: [host.answer(verdictOf(event), event, payload)].flat().at(-1) };
  }

  test.each(named(/^(?!ignored)/))('reads %s', (name) => {
    const { payload, event } = exchange(name);
    const [, subagent, what] = /^(subagent-)?([^.]+)/.exec(name);
    expect(event).toMatchObject({ ...EVENTS[what], cwd: name.endsWith('.subfolder') ? '/ws/sub' : '/ws' });
    const id = `${host.name}-${payload.agent_id ?? payload.session_id ?? payload.conversation_id}`;
    expect(event.agent).toMatchObject({ id, host: host.name, subagent: Boolean(subagent) });
    expect(event.agent.parent).toBe(
      subagent &&
        `${host.name}-${payload.parent_session_id ?? payload.parent_agent_id ?? payload.session_id}`,
    );
    expect(event.kind).toBe(EVENTS[what].kind);
    expect(event.attended).toBeFalsy();
    expect(event.failed).toBeFalsy();
  });

  test('ignores what is of no concern', () => {
    for (const name of named(/^ignored/)) expect(exchange(name).event, name).toBeUndefined();
    expect(host.parse({}, {})).toBeUndefined();
  });

  test('says nothing on a pass', () => {
    for (const name of named()) expect(exchange(name).answer, name).toEqual(silence);
  });

  test('is chosen for its own payloads', () => {
    for (const name of named()) {
      const payload = payloadOf(host.name, name);
      const claimants = HOSTS.filter((other) => other.recognises?.(payload, {}));
      expect(claimants, name).toEqual(host.recognises ? [host] : []);
    }
  });

  test.each(named(/before-/))('refuses %s so that the client hears it', (name) => {
    const { answer } = exchange(name, () => ({ refuse: 'Not there.', notice: 'A notice.' }));
    expect(hear(answer)).toEqual({ refusal: 'Not there.' });
  });

  test('says so if the client ignores a rewrite', () => {
    expect(exchange('before-write').event.ignoresRewrite).toBe(ignoresRewrite);
  });

  const rewritable = ignoresRewrite ? [] : named(/before-(write|edit|read)/);
  test.each(rewritable)('redirects %s and keeps the rest of the call', (name) => {
    const target = "/ws/sessions/it's $& é/a.md";
    const pathOf = ({ call }) => call.path ?? call.changes[0].path;
    const { payload, event, answer } = exchange(name, (given) => ({
      paths: new Map([[pathOf(given), target]]),
    }));
    const rewritten = host.parse(withInput(payload, hear(answer).input), {});
    const expected = event.call.path
      ? { path: target }
      : { changes: [{ ...event.call.changes[0], path: target }] };
    expect(rewritten.call).toEqual({ ...event.call, ...expected });
  });

  test.each(named(/start|^prompt|^after-/))('tells the model at %s, or says that it cannot', (name) => {
    const { event, answer = {} } = exchange(name, () => ({ context: 'Work here.' }));
    const isDropped = event.dropsBriefing || (dropsPromptContext && event.kind === 'prompt');
    expect(hear(answer)).toEqual({ context: isDropped ? undefined : 'Work here.' });
  });

  test('says so if the client drops context before a call, so that it is repeated after', () => {
    const { event, answer = {} } = exchange('before-write', () => ({ context: 'Work here.' }));
    expect(hear(answer).context).toBe(event.contextOnlyAfter ? undefined : 'Work here.');
  });

  test('neither blocks nor grants anything when it only has something to say', () => {
    for (const name of named()) {
      const { answer = {} } = exchange(name, () => ({ context: 'Work here.', notice: 'A notice.' }));
      expect(hear(answer).refusal, name).toBeUndefined();
      expect(JSON.stringify(answer), name).not.toMatch(/allow|block|deny/);
    }
  });

  test('survives any one field being missing or of the wrong type', () => {
    for (const payload of named().flatMap((name) => [...damaged(payloadOf(host.name, name))])) {
      const event = host.parse(payload, {});
      if (event) expect([typeof event.cwd, typeof event.agent.id]).toEqual(['string', 'string']);
      expect(host.answer({}, event, payload)).toEqual(silence);
    }
  });

  test.each(shellEnv ? ['start'] : [])(
    'knows the agent in its shell by the id of its %s, or by none',
    (name) => {
      const { payload, event } = exchange(name);
      const env = shellEnv(payload);
      const [only, ...others] = HOSTS.map((each) => each.identify(env)).filter(Boolean);
      expect([event.agent, { ...event.agent, id: '' }]).toContainEqual(only);
      expect(others).toEqual([]);
      expect(hasAgentMarker(env)).toBe(true);
    },
  );
});

describe.each(HOSTS.filter((host) => host.wiring))('the wiring of $name', (host) => {
  test.each(['project', 'user'])('wires the hook line in %s scope', (scope) => {
    const target = { scope, base: '/none', hooks: '/none/hooks', locate: (_host, file) => file };
    const items = itemsOf(new Plan(target), host, true);
    expect(items.map((item) => item.text ?? JSON.stringify(item)).join()).toMatch(/hooks\/(run|outer)\.sh/);
    for (const { file } of items) expect(file).not.toMatch(/^[/~]|\.\./);
  });

  test('subscribes to every payload that it reads', () => {
    for (const name of host.wiring.entry ? fixtureNames(host.name, /^(?!ignored)/) : []) {
      const {
        hook_event_name: event,
        tool_name: tool,
        trigger,
        notification_type: type,
      } = payloadOf(host.name, name);
      const heard = subscriptions(host.hooks).some(
        (row) => row.event === event && new RegExp(row.matcher ?? '').test(tool ?? trigger ?? type),
      );
      expect(heard, name).toBe(true);
    }
  });
});
