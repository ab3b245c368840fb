import type { FileChange } from '../../hosts/hook-event.js';
import { matchesGlob } from '../../lib/globs.js';
import { isUnder } from '../../lib/relative-paths.js';
import type { Config } from '../../workspace/config.js';
import {
  ARTIFACT_KINDS,
  ARTIFACTS_FOLDER,
  EVENTS_FILE,
  HISTORY_FOLDER,
  IGNORE_FILE,
  METADATA_FILE,
  SESSIONS_DIR,
  SUMMARY_FILE,
} from '../../workspace/layout.js';
import { isWellFormedId, looksLikeSession } from '../../workspace/session-id.js';
import {
  holdsOurMark,
  keepsHookEntries,
  keepsLinesInOrder,
  keepsStatusAndOwner,
  textAfter,
} from './contents.js';
import { type Naming, type Place, placeOf } from './place.js';
import type { PASSES, REDIRECTS, REFUSALS } from './reasons.js';
import { type RouteFacts, routeByKind, routeOf } from './routes.js';

type PassRule = keyof typeof PASSES;
type RedirectRule = keyof typeof REDIRECTS;
type RefusalRule = keyof typeof REFUSALS;

export type WriteDecision =
  | { verdict: 'pass'; rule: PassRule }
  | { verdict: 'refuse'; rule: RefusalRule }
  /** `to` is relative to the active session's folder. */
  | { verdict: 'redirect'; rule: RedirectRule; to: string };

export interface WriteFacts extends Naming, RouteFacts {
  change: FileChange;
  /** The target relative to the workspace, with links resolved; undefined outside it. */
  relative: string | undefined;
  exists: boolean;
  /** It is a folder with nothing in it. */
  isEmptyFolder(): boolean;
  /** It is or holds a file that another agent wrote last. */
  holdsOthersWork(): boolean;
  /** The change gives a new name to something that is in the project now. */
  renamesProjectFile(): boolean;
  /** The target is a folder above the workspace. */
  holdsWorkspace: boolean;
  /** The change would destroy the repository's history, the change record or the kept copies. */
  hitsStore(): boolean;
  activeId: string | undefined;
  /** None is known to be active, but unreadable metadata may say that one is. */
  damaged: boolean;
  config: Pick<Config, 'routes' | 'routing' | 'keep'>;
  /** Empty if the file is not there. */
  currentText(): string;
  /** The clients' files that the change would touch: the target, or those under it if it is being removed. */
  wiring(): { kind: 'hooks' | 'file'; text: string }[];
}

const pass = (rule: PassRule): WriteDecision => ({ verdict: 'pass', rule });
const refuse = (rule: RefusalRule): WriteDecision => ({ verdict: 'refuse', rule });
const redirect = (rule: RedirectRule, to: string): WriteDecision => ({ verdict: 'redirect', rule, to });

/** Where a write goes. First match wins. File tools, shell commands and the ACP proxy all come here. */
export function decideWrite(facts: WriteFacts): WriteDecision {
  const { change, relative = '' } = facts;
  if (change.action === 'mkdir' && facts.exists) return pass('existing');
  const place = placeOf(facts.relative, facts);
  if (change.action === 'remove' && removesNothing(place, facts)) return pass('existing');
  const protection = protectionOf(place, facts);
  if (protection) return refuse(protection);
  if (facts.damaged && isUnder(facts.foldCase(relative), SESSIONS_DIR)) return refuse('damaged');
  if (place.zone === 'session') return inSession(place, facts);
  if (place.zone === 'outside') return pass('outside');
  return inProject(relative, facts);
}

/**
 * Whether a removal is harmless because the folder is empty or missing, as in a loop over all folders or `find -empty
 * -delete`.
 */
function removesNothing(place: Place, facts: WriteFacts): boolean {
  if (place.zone !== 'session') return place.zone !== 'container' && facts.isEmptyFolder();
  return place.inner === '' ? !facts.exists && !looksLikeSession(place.id) : facts.isEmptyFolder();
}

function protectionOf(place: Place, facts: WriteFacts): RefusalRule | undefined {
  const { change } = facts;
  const removing = change.action === 'remove';
  if (place.zone === 'guard') return 'guard-files';
  if (removing && (facts.holdsWorkspace || place.zone === 'container')) return 'remove-session';
  if (facts.hitsStore()) return 'repository';
  for (const { kind, text } of facts.wiring()) {
    if (kind === 'file' ? holdsOurMark(text) : !keepsHookEntries(text, textAfter(change, text)))
      return 'hook-entries';
  }
  if (place.zone === 'log' && change.action !== 'append' && facts.exists) {
    if (removing) return 'log';
    const before = facts.currentText();
    return keepsLinesInOrder(before, textAfter(change, before)) ? undefined : 'log';
  }
  if (place.zone !== 'session') return undefined;

  const inner = facts.foldCase(place.inner);
  if (inner === '') return removing ? 'remove-session' : undefined;
  if (inner === EVENTS_FILE || inner === IGNORE_FILE || isUnder(inner, HISTORY_FOLDER)) return 'record';
  if (removing && inner === SUMMARY_FILE && facts.exists) return 'record';
  if (inner !== METADATA_FILE) return undefined;
  if (!facts.exists) return 'new-session';
  const before = facts.currentText();
  return keepsStatusAndOwner(before, textAfter(change, before)) ? undefined : 'status';
}

function inSession(
  { id, inner, archived }: Extract<Place, { zone: 'session' }>,
  facts: WriteFacts,
): WriteDecision {
  const { change, exists, activeId } = facts;
  const creating = !exists && change.action !== 'remove';
  if (id === activeId && !archived) {
    if (change.action === 'remove' && facts.subagent && isShared(inner, facts))
      return refuse('shared-artifacts');
    const nested = creating ? afterNestedSession(inner, isWellFormedId) : undefined;
    return nested === undefined ? pass('active-session') : redirect('nested-session', nested);
  }
  // A new file right under `sessions/`, such as a README, is in no session.
  if (inner === '' && change.action !== 'mkdir') return pass('project');
  if (exists) return refuse('finished-session');
  if (!creating) return pass('project');
  if (activeId === undefined) return refuse('no-active-session');
  return redirect('other-session', afterNestedSession(inner, isWellFormedId) ?? inner);
}

/**
 * Whether the path holds other agents' work too. All agents share `artifacts/` and its standard folders, which have no
 * backup until closeout.
 */
function isShared(inner: string, facts: WriteFacts): boolean {
  const common = [ARTIFACTS_FOLDER, ...ARTIFACT_KINDS.map((kind) => `${ARTIFACTS_FOLDER}/${kind}`)];
  return facts.exists && (common.includes(facts.foldCase(inner)) || facts.holdsOthersWork());
}

function inProject(relative: string, facts: WriteFacts): WriteDecision {
  const { change, config, activeId } = facts;
  if (facts.exists || change.action === 'remove' || facts.renamesProjectFile()) return pass('existing');
  if (relative.split('/').some((name) => name.startsWith('.'))) return pass('dot-file');
  if (config.keep.some((glob) => matchesGlob(glob, relative))) return pass('keep');
  if (isUnder(facts.foldCase(relative), SESSIONS_DIR)) return pass('project');
  const nested = afterNestedSession(relative, (id) => id === activeId);
  if (nested !== undefined) return redirect('nested-session', nested);
  const route = routeOf(relative, facts);
  const strict = config.routing === 'strict' && change.action !== 'mkdir';
  if (route === undefined && !strict) return pass('project');
  if (activeId === undefined) return pass('no-session');
  return route === undefined ? redirect('strict', routeByKind(relative)) : redirect('route', route);
}

/**
 * A relative `sessions/<id>/…`, typed from a subfolder or from inside a session, nests one tree in another.
 * This is the part after the last such pair, unless that would be one of the session's own records.
 */
function afterNestedSession(relative: string, isSession: (id: string) => boolean): string | undefined {
  const names = relative.split('/');
  const at = names.findLastIndex((name, index) => names[index - 1] === SESSIONS_DIR && isSession(name));
  const rest = names.slice(at + 1);
  const record = [METADATA_FILE, EVENTS_FILE, IGNORE_FILE, HISTORY_FOLDER].includes(
    rest[0]?.toLowerCase() ?? '',
  );
  return at < 0 || record ? undefined : rest.join('/');
}
