import fs from 'node:fs';
import { HOSTS } from '../../src/hosts/registry.js';
import { PACKAGE } from '../support/scratch.js';

const FOLDER = `${PACKAGE}/test/fixtures/payloads`;

export const hostNamed = (name) => HOSTS.find((host) => host.name === name);

/** A fixture, with `root` in place of `/ws` and each key of `swaps` replaced by its value. */
export function payloadOf(host, name, root = '/ws', swaps = {}) {
  const swap = (text) =>
    Object.entries(swaps)
      .reduce((result, [from, to]) => result.replaceAll(from, () => to), text)
      .replace(/(?<!\w)\/ws\b/g, () => root)
      .replace(/^\/home\/user\b/, () => `${root}/../home`);
  const text = fs.readFileSync(`${FOLDER}/${host}/${name}.json`, 'utf8');
  return JSON.parse(text, (_key, value) => (typeof value === 'string' ? swap(value) : value));
}

export function fixtureNames(host, pattern = /./) {
  const names = fs.readdirSync(`${FOLDER}/${host}`).map((file) => file.replace(/\.json$/, ''));
  return names.filter((name) => pattern.test(name));
}

/** Copies of `value` in which one field, at any depth, is missing or of another type. */
export function* damaged(value) {
  for (const [key, field] of Object.entries(value)) {
    for (const wrong of [undefined, null, '', 7, [], { toString: 0 }]) yield { ...value, [key]: wrong };
    if (field?.constructor !== Object) continue;
    for (const inner of damaged(field)) yield { ...value, [key]: inner };
  }
}
