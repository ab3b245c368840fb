import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { errnoOf, GuardError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';
import { peekWorkingSession, requireActive } from '../sessions/active.js';
import { recordEvents } from '../sessions/events.js';
import { listArtifacts } from '../sessions/store.js';
import { copyFile } from '../workspace/files/copy.js';
import { exists, statOf } from '../workspace/files.js';
import { ARTIFACT_KINDS, ARTIFACTS_FOLDER } from '../workspace/layout.js';
import { physicalPath, within } from '../workspace/paths.js';
import { baseFolder, callContextFor } from './explain.js';
import { judgeWrite } from './judge-write.js';
import type { Move } from './merge-session.js';
import { placeOf } from './rules/place.js';

/**
 * Checks a promotion and changes nothing. `artifact` is a path, or a name under the active session's
 * `artifacts/`. By default it goes to its own path there, less a leading `code/` or `notes/`.
 */
export function planPromotion(guard: Guard, artifact: string, destination?: string): Move {
  const { workspace } = guard;
  const { from, name } = findArtifact(guard, artifact);
  const base = baseFolder(guard);
  let to = path.join(workspace.checkout, name.replace(/^(code|notes)\//, ''));
  if (destination !== undefined) {
    to = path.resolve(base, destination);
    if (/[\\/]$/.test(destination) || statOf(to)?.isDirectory()) to = path.join(to, path.basename(from));
  }
  if (exists(to)) throw occupied(to);

  const judged = judgeWrite(callContextFor(guard), { action: 'write', path: to }, base);
  if (judged.refusal) throw new GuardError('not-allowed', judged.refusal.message);
  const { zone } = placeOf(judged.relative, { foldCase: (text) => text, isNonSessionEntry: () => false });
  if (zone !== 'project') throw new GuardError('usage', `${oneLine(to, 500)} is not a place in the project.`);
  return { from, to: judged.file };
}

/** Copies an artifact into the project, never over a file. Agents may. */
export function promote(guard: Guard, artifact: string, destination?: string): Move {
  const { from, to } = planPromotion(guard, artifact, destination);
  try {
    copyFile(from, to);
  } catch (error) {
    throw errnoOf(error) === 'EEXIST' && exists(to) ? occupied(to) : error;
  }
  const { active } = peekWorkingSession(guard);
  const { root, checkout } = guard.workspace;
  const event = { agent: actorName(guard.actor), from: within(root, from), path: within(checkout, to) };
  if (active) recordEvents(guard, active, { type: 'promoted', ...event });
  return { from, to };
}

function findArtifact(guard: Guard, artifact: string): { from: string; name: string } {
  const asArtifact = (file: string): { from: string; name: string } | undefined => {
    const from = physicalPath(file);
    const inSessions = within(physicalPath(guard.workspace.sessions), from) ?? '';
    const name = /^(?:\.archive\/)?[^/]+\/artifacts\/(.+)$/s.exec(inSessions)?.[1];
    return name !== undefined && statOf(from)?.isFile() ? { from, name } : undefined;
  };
  const byPath =
    asArtifact(path.resolve(guard.cwd, artifact)) ?? asArtifact(path.resolve(guard.workspace.root, artifact));
  if (byPath) return byPath;

  const active = requireActive(guard, peekWorkingSession(guard));
  const folders = ['.', ARTIFACTS_FOLDER, ...ARTIFACT_KINDS.map((kind) => `${ARTIFACTS_FOLDER}/${kind}`)];
  const found = folders.flatMap((folder) => asArtifact(path.join(active.path, folder, artifact)) ?? []);
  if (found.length === 1 && found[0]) return found[0];
  const hints = found.length > 0 ? found.map(({ name }) => name) : listArtifacts(active).slice(0, 10);
  const fault =
    found.length > 0 ? 'names several artifacts' : `is not a file among the artifacts of ${active.id}`;
  throw new GuardError(found.length > 0 ? 'usage' : 'not-found', `"${oneLine(artifact)}" ${fault}.`, {
    hints,
  });
}

function occupied(file: string): GuardError {
  const message = `${oneLine(file, 500)} exists already, and promote never replaces a file.`;
  return new GuardError('conflict', message, { hints: ['Give another destination.'] });
}
