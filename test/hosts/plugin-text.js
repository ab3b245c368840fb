import fs from 'node:fs';
import { PACKAGE } from '../support/scratch.js';
import { hostNamed } from './payloads.js';

/** The plugin that `init` writes for a host, with `hookLine` in the guard's place. */
export function pluginText(host, hookLine) {
  const [{ text, bundle }] = hostNamed(host).wiring.plan({ scope: 'user', hookLine });
  return text + fs.readFileSync(`${PACKAGE}/dist/plugins/${bundle}`, 'utf8');
}
