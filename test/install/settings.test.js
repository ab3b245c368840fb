import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { editSettings, setHooks } from '../../src/install/edit/settings.js';

const ours = (version, matcher) => ({
  ...(matcher && { matcher }),
  hooks: [{ type: 'command', command: `sh .session-guard/hooks/run.sh ${version}` }],
});
const withoutOurSection = { hooks: [{ type: 'command', command: 'session-guard check "$SESSION_ID"' }] };
const GROUPS = { Stop: ours(2), PreToolUse: ours(2, 'Bash') };
const EVENTS = { Stop: [GROUPS.Stop], PreToolUse: [GROUPS.PreToolUse] };

const add = (text, emptyContainers = {}) =>
  editSettings(text, emptyContainers, (settings) => setHooks(settings, GROUPS));
const remove = (text, emptyContainers = {}) =>
  editSettings(text, emptyContainers, (settings) => setHooks(settings, {}));

/** Settings with any spacing, comments and trailing commas between their tokens. */
const anySettings = fc.gen().chain((gen) =>
  fc.constantFrom('\n', '\r\n').map((newline) => {
    const pick = (...choices) => gen(fc.constantFrom, ...choices);
    const gap = () =>
      pick('', '', ' ', '\n', '\n\t', '\n\n    ', ' /* a, ] */', ' // b, }\n', '\n  // c\n  ');
    const list = ([open, close], items) =>
      open +
      gap() +
      items.map((item) => gap() + item + gap()).join(',') +
      (items.length ? pick('', '', `,${gap()}`) : '') +
      close;
    const some = (...items) => items.filter(() => pick(true, false));
    const groups = () => list('[]', some(JSON.stringify(withoutOurSection), '{"matcher":"é","hooks":[]}'));
    const hooks = list(
      '{}',
      some(`"Stop":${gap()}${groups()}`, `"Other":${groups()}`, `"PreToolUse":${groups()}`),
    );
    const root = list('{}', some('"url":"http://a"', `"hooks":${hooks}`, '"z":[1,2]'));
    return (gap() + root + gap()).replaceAll('\n', newline);
  }),
);

test('in any layout, adding is repeatable and removing gives the same text back', () => {
  fc.assert(
    fc.property(anySettings, (text) => {
      const emptyContainers = {};
      const added = add(text, emptyContainers);
      const before = parse(text);
      const after = (event) => [...(before.hooks?.[event] ?? []), ...EVENTS[event]];
      expect(parse(added)).toEqual({
        ...before,
        hooks: { ...before.hooks, Stop: after('Stop'), PreToolUse: after('PreToolUse') },
      });
      expect(add(added)).toBe(added);
      expect(remove(added, emptyContainers)).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test('an outdated group is replaced in its place, and one for an event no longer wired goes', () => {
  const text = JSON.stringify({
    hooks: {
      Stop: [ours(1), withoutOurSection],
      Old: [ours(1)],
      PreToolUse: [ours(2, 'Bash'), withoutOurSection],
    },
  });
  expect(JSON.parse(add(text))).toEqual({
    hooks: { Stop: [ours(2), withoutOurSection], PreToolUse: [ours(2, 'Bash'), withoutOurSection] },
  });
});

test('a group that a merge doubled is there once afterwards', () => {
  const text = JSON.stringify({ hooks: { ...EVENTS, Stop: [ours(2), withoutOurSection, ours(2)] } });
  expect(JSON.parse(add(text)).hooks.Stop).toEqual([ours(2), withoutOurSection]);
});

test("a person's hook inside our group stays", () => {
  const shared = { matcher: 'Bash', hooks: [...ours(2).hooks, ...withoutOurSection.hooks] };
  const text = JSON.stringify({ hooks: { Stop: EVENTS.Stop, PreToolUse: [shared] } });
  expect(add(text)).toBe(text);
  expect(JSON.parse(remove(text))).toEqual({
    hooks: { PreToolUse: [{ matcher: 'Bash', ...withoutOurSection }] },
  });
});

test('removal never pulls an item into the comment above it', () => {
  const text = `{"hooks":{"Stop":[ // mine\n${JSON.stringify(ours(2))}, ${JSON.stringify(withoutOurSection)}]}}`;
  expect(parse(remove(text))).toEqual({ hooks: { Stop: [withoutOurSection] } });
});

test('of two equal keys, the one that counts is edited', () => {
  expect(JSON.parse(add('{"hooks":{"a":[]},"hooks":{"b":[]}}')).hooks).toEqual({ b: [], ...EVENTS });
});
