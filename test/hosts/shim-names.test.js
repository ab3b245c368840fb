import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/hosts/registry.js';
import { shimNamesScript } from '../../src/hosts/shim-names.js';
import { PACKAGE } from '../support/scratch.js';
import { fixtureNames, payloadOf } from './payloads.js';

const SHIM = `${PACKAGE}/hooks/run.sh`;
const GENERATED = /(?<=^# BEGIN names generated .*\n)[\s\S]*?(?=^# END generated names)/m;

test("the shim's event and tool names are the registry's", async () => {
  const shim = fs.readFileSync(SHIM, 'utf8');
  expect(shim).toMatch(GENERATED);
  await expect(shim.replace(GENERATED, shimNamesScript)).toMatchFileSnapshot(SHIM);
});

test('the rest of the shim names no client', () => {
  const code = fs
    .readFileSync(SHIM, 'utf8')
    .replace(GENERATED, '')
    .replace(/^\s*#.*/gm, '');
  const names = CLIENTS.flatMap(({ name, shim }) => [
    name,
    ...(shim?.calls?.before ?? []),
    ...(shim?.calls?.after ?? []),
  ]);
  expect(names.filter((name) => new RegExp(`(?<![a-z])${name}(?![a-z])`, 'i').test(code))).toEqual([]);
});

test.each(CLIENTS.filter(({ shim }) => shim?.calls))(
  '$name gives the shim the names in its recorded payloads',
  ({ name, shim }) => {
    const { event = 'hook_event_name', tool = 'tool_name', input } = shim.keys ?? {};
    for (const fixture of fixtureNames(name, /^(before|after)-(read|shell|write|edit)/)) {
      const [, when, what] = /^(\w+)-(\w+)/.exec(fixture);
      const payload = payloadOf(name, fixture);
      expect(shim.calls[when], fixture).toContain(payload[event]);
      expect(shim.calls[what.replace('edit', 'write')], fixture).toContain(
        payload[tool] ?? payload[input][tool],
      );
    }
  },
);
