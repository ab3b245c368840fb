// The plugin that `init` writes: one file that both major versions of OpenCode load, and that runs in its Bun.
import { SessionGuard } from './version-1.js';
import { setup } from './version-2.js';

export { SessionGuard };
export default { id: 'session-guard', server: SessionGuard, setup };
