// What a clone may have planted in the guard's folders, and what git should not hold.
import type { Guard } from '../../agents/guard.js';
import { inlineList, named, plural } from '../../lib/text.js';
import type { SessionScan } from '../../sessions/scan.js';
import { saysActive } from '../../sessions/session.js';
import { allSessionFolders } from '../../sessions/store.js';
import { oddSessionNames, refusedLinks } from '../../workspace/foreign-state.js';
import { foreignState, trackedUnder } from '../../workspace/git/provenance.js';
import { trackedFiles } from '../../workspace/git.js';
import { EVENTS_FILE, HISTORY_FOLDER, METADATA_FILE, STATE_DIR } from '../../workspace/layout.js';
import { linkOnWayTo } from '../../workspace/own-folders.js';
import { within } from '../../workspace/paths.js';
import { type Finding, fault, untidy } from '../findings.js';

const MAX_NAMED = 10;

export function* cloneFindings({ workspace }: Guard): Generator<Finding> {
  const { root, state } = workspace;
  const folders = allSessionFolders(workspace).map(({ path }) => path);
  for (const link of refusedLinks(workspace, folders)) {
    const message = `${named(within(root, link) ?? link)} is a link, and the guard follows none in its own folders.`;
    yield fault(
      'link',
      message,
      'Remove the link, with `git rm` if it is committed. What it leads to stays.',
    );
  }
  if (!linkOnWayTo(state)) yield* foreignStateFindings(root);
  for (const name of oddSessionNames(workspace)) {
    const message = `The folder ${named(name)} has a name that could pass for a message, or control a terminal.`;
    yield fault('odd-name', message, 'Rename it.', [name]);
  }
}

function* foreignStateFindings(root: string): Generator<Finding> {
  const tracked = trackedUnder(root, STATE_DIR);
  const files = tracked ?? foreignState(root).map((name) => `${STATE_DIR}/${name}`);
  if (files.length === 0) return;
  const list = inlineList(files, MAX_NAMED, named);
  const [cause, remedy] = tracked
    ? [`Git tracks ${list}`, `Run \`git rm -rf ${STATE_DIR}\`, and commit.`]
    : [`${list} seem to have come from another machine`, `Delete ${STATE_DIR}, which loses no work.`];
  yield fault(
    'foreign-state',
    `${cause}. State belongs to one machine, so the guard does not believe it.`,
    remedy,
  );
}

/** Finds private files that git tracks: `.gitignore` does not affect files that were tracked before it was written. */
export function* gitFindings({ workspace }: Guard, { sessions }: SessionScan): Generator<Finding> {
  const trackedIn = new Map(sessions.map(({ id }): [string, string[]] => [id, []]));
  for (const file of trackedFiles(workspace.sessions)) {
    const [id = '', ...rest] = file.split('/');
    trackedIn.get(id)?.push(rest.join('/'));
  }
  for (const session of sessions) {
    const { id } = session;
    const own = trackedIn.get(id) ?? [];
    if (saysActive(session) && own.includes(METADATA_FILE)) {
      const message = `Git tracks ${id}/${METADATA_FILE}, so "active" can travel to other clones.`;
      yield untidy('active-in-git', message, 'Commit that file only once the session has ended.', [id]);
    }
    const exposed = own.filter((file) => file === EVENTS_FILE || file.startsWith(`${HISTORY_FOLDER}/`));
    if (exposed.length > 0) {
      const message = `Git tracks ${plural(exposed.length, 'private file')} of ${id}, such as ${exposed[0]}.`;
      yield fault('private-in-git', message, 'Untrack them with `git rm --cached`.', [id]);
    }
  }
}
