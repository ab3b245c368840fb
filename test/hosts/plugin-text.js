import { pluginText as textFor } from '../../src/install/wiring.js';
import { hostNamed } from './payloads.js';

/** The plugin that `init` writes for a host, with `command` in the guard's place. */
export const pluginText = (host, command) => textFor(hostNamed(host), { command, nodeScript: '' });
