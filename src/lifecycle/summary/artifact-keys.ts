// Artifacts are never changed, so one that holds a key is kept out of git instead.
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { holdsKnownKey } from '../../lib/secrets/shapes.js';
import { named } from '../../lib/text.js';
import type { Session } from '../../sessions/session.js';
import { readText, walk } from '../../workspace/files.js';
import { gitSync } from '../../workspace/git.js';
import { ARTIFACTS_FOLDER, IGNORE_FILE } from '../../workspace/layout.js';
import type { Store } from '../../workspace/store.js';
import { ignoreInSession } from '../../writes/ignored-files.js';

const MAX_BYTES = 50 * 1024 * 1024;

export function keepKeysFromGit({ notify }: Store, session: Session): void {
  for (const { name, path: file, stats } of walk(
    path.join(session.path, ARTIFACTS_FOLDER),
    `${ARTIFACTS_FOLDER}/`,
  )) {
    const text = stats.isFile() && ignoringErrors(() => readText(file, MAX_BYTES));
    if (!text || !holdsKnownKey(text)) continue;
    ignoreInSession(session.path, name);
    const message = gitSync(session.path, 'ls-files', '--', `:(literal)${name}`)
      ? `${named(file)} holds a key, and git tracks it already. Take it out with git rm --cached, and replace the key.`
      : `${named(file)} holds a key, so git now ignores it. To commit it, remove its line from the session's ${IGNORE_FILE}.`;
    notify({ kind: 'warning', message });
  }
}
