import type { Guard } from '../../agents/guard.js';
import { inlineList, named } from '../../lib/text.js';
import { allSessionFolders } from '../../sessions/store.js';
import { oddSessionNames, refusedLinks } from '../../workspace/foreign-state.js';
import { foreignState, trackedUnder } from '../../workspace/git/provenance.js';
import { STATE_DIR } from '../../workspace/layout.js';
import { linkOnWayTo } from '../../workspace/own-folders.js';
import { within } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { byHand, type Finding } from '../findings.js';

const MOST_NAMED = 10;

/** What a cloned repository may have planted in the guard's folders. */
export function cloneFindings({ workspace }: Guard): Finding[] {
  return [...linkFindings(workspace), ...stateFindings(workspace), ...nameFindings(workspace)];
}

function linkFindings(workspace: Workspace): Finding[] {
  const folders = allSessionFolders(workspace).map(({ path }) => path);
  return refusedLinks(workspace, folders).map((link) => ({
    code: 'link',
    message: `${named(within(workspace.root, link) ?? link)} is a link, and the guard follows none in its own folders.`,
    sessions: [],
    ...byHand('Remove the link, with `git rm` if it is committed. What it leads to stays.'),
  }));
}

function stateFindings({ root, state }: Workspace): Finding[] {
  if (linkOnWayTo(state)) return [];
  const tracked = trackedUnder(root, STATE_DIR);
  const files = tracked ?? foreignState(root).map((name) => `${STATE_DIR}/${name}`);
  if (files.length === 0) return [];
  const list = inlineList(files, MOST_NAMED, named);
  const cause = tracked ? `Git tracks ${list}` : `${list} seem to have come from another machine`;
  return [
    {
      code: 'foreign-state',
      message: `${cause}. State belongs to one machine, so the guard does not believe it.`,
      sessions: [],
      ...byHand(
        tracked
          ? `Run \`git rm -rf ${STATE_DIR}\`, and commit.`
          : `Delete ${STATE_DIR}, which loses no work.`,
      ),
    },
  ];
}

function nameFindings(workspace: Workspace): Finding[] {
  return oddSessionNames(workspace).map((name) => ({
    code: 'odd-name',
    message: `The folder ${named(name)} has a name that could pass for a message, or control a terminal.`,
    sessions: [name],
    ...byHand('Rename it.'),
  }));
}
