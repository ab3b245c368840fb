// What must hold of a workspace, judged from its files and never through the code under test.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const namesIn = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);

export function sessionsIn(root) {
  return namesIn(path.join(root, 'sessions')).filter((name) => name.startsWith('session-'));
}

/** Names this very version of the file if it says active. */
function activeStamp(root, id) {
  try {
    const file = path.join(root, 'sessions', id, 'metadata.json');
    const { ino, ctimeNs } = fs.statSync(file, { bigint: true });
    return fs.readFileSync(file, 'utf8').includes('"status": "active"') ? `${ino}:${ctimeNs}` : undefined;
  } catch (error) {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  }
}

/** A scan takes time, so one session may end and another begin during it. Only those unchanged by a second look were active together. */
export function activeTogether(root) {
  const seen = sessionsIn(root).map((id) => [id, activeStamp(root, id)]);
  return seen.filter(([id, stamp]) => stamp && stamp === activeStamp(root, id)).map(([id]) => id);
}

function filesUnder(folder) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}

/** Committed events, once each: a merge moves a record, and a restore may bring back a second copy. */
function committedEvents(files) {
  const lines = files
    .filter((file) => /events(-\d+)*\.jsonl$/.test(file))
    .flatMap((file) => fs.readFileSync(file, 'utf8').split('\n'));
  const events = lines.flatMap((line) => (/^\{.*\}$/.test(line) ? JSON.parse(line) : []));
  return [...new Map(events.filter(({ key }) => key).map((event) => [event.key, event])).values()];
}

/** Such a session stops twice for one opening. */
function endingsWhilePaused(files) {
  const endings = files.flatMap((file) =>
    committedEvents([file])
      .filter(({ type }) => ['paused', 'resumed', 'ended'].includes(type))
      .filter(({ type }, index, events) => type === 'ended' && events[index - 1]?.type === 'paused'),
  );
  return new Set(endings.map(({ key }) => key)).size;
}

function endingOf(manifest) {
  const { sessionId, metadata } = JSON.parse(fs.readFileSync(manifest, 'utf8'));
  return `${sessionId} ${metadata.completed_at}`;
}

function* backupFaults(manifest) {
  const { sessionId, files } = JSON.parse(fs.readFileSync(manifest, 'utf8'));
  // A closeout killed while adding late writes leaves later copies, and perhaps half of one, after those that count.
  const archive = fs.readFileSync(manifest.replace(/json$/, 'tar'));
  const hashes = new Set();
  for (let at = 0; at + 512 <= archive.length && archive[at] !== 0; ) {
    const size = Number.parseInt(archive.toString('latin1', at + 124, at + 135), 8);
    hashes.add(
      createHash('sha256')
        .update(archive.subarray(at + 512, at + 512 + size))
        .digest('hex'),
    );
    at += 512 + Math.ceil(size / 512) * 512;
  }
  for (const file of files)
    if (!hashes.has(file.sha256)) yield `the backup of ${sessionId} lacks ${file.path}`;
}

/** Once every process has stopped and one more command has run. `promised` is what the operations reported. */
export function* finalFaults(root, promised) {
  const files = filesUnder(path.join(root, 'sessions'));
  const events = committedEvents(files);
  const count = (...types) => events.filter(({ type }) => types.includes(type)).length;
  const [opened, ended, active] = [count('started', 'resumed'), count('ended'), activeTogether(root).length];
  const paused = count('paused') - endingsWhilePaused(files);
  if (active !== 1 || opened - ended - paused !== 1)
    yield `${opened} openings, ${paused} pauses and ${ended} endings left ${active} active`;

  const log = files
    .filter((file) => file.includes('/captains-log/'))
    .map((file) => fs.readFileSync(file, 'utf8'));
  const entries = log.join('').match(/^## \[\d\d:\d\d\] session-closeout$/gm)?.length ?? 0;
  const backups = path.join(root, '.swarm/backups');
  const manifests = namesIn(backups).filter((name) => /^session-.*\.json$/.test(name));
  // An agent's late write earns an ending a further backup.
  const backedUp = new Set(manifests.map((name) => endingOf(path.join(backups, name))));
  if (entries !== ended || manifests.length < ended || backedUp.size > ended)
    yield `${ended} endings have ${entries} log entries and ${manifests.length} backups`;
  for (const name of manifests) yield* backupFaults(path.join(backups, name));

  const recorded = new Set(events.map(({ session }) => session));
  for (const id of promised.opened)
    if (!recorded.has(id)) yield `${id} was reported as opened, and is not on record`;
  const written = new Set(
    files.filter((file) => file.endsWith('.txt')).map((file) => fs.readFileSync(file, 'utf8')),
  );
  for (const name of promised.wrote) if (!written.has(name)) yield `the artifact ${name} is lost`;
  if (fs.existsSync(path.join(root, '.session-guard/state/intent.json')))
    yield 'an operation is still pending';
}
