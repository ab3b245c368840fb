import fs from 'node:fs';
import { PACKAGE } from '../support/scratch.js';

/** Something that scripts/freeze-release.mjs recorded of the release. Changing it would hide a break. */
export function frozen(name) {
  return JSON.parse(fs.readFileSync(`${PACKAGE}/test/fixtures/release-0.1.0/${name}.json`, 'utf8'));
}
