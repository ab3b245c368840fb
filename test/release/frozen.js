import fs from 'node:fs';
import { PACKAGE } from '../support/scratch.js';

/** Something that scripts/freeze-release.mjs recorded of the release. Changing it would hide a break. */
export function frozen(name) {
  return JSON.parse(fs.readFileSync(`${PACKAGE}/test/fixtures/release-0.2.0/${name}.json`, 'utf8'));
}

/** The facts about the release that are not true today. */
export function lost(name, today) {
  return Object.entries(frozen(name)).flatMap(([subject, facts]) =>
    today[subject]
      ? facts.filter((fact) => !today[subject].includes(fact)).map((fact) => `${subject}: ${fact}`)
      : subject,
  );
}
