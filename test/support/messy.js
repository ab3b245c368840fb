import fs from 'node:fs';

/** What `makeMessy` builds, by the part that each folder plays. */
export const MESSY = {
  duplicates: ['091501', '091502', '091547'].map((time) => `session-20250310-${time}-cache-layer`),
  otherKeys: 'session-20250308-221004-other-keys',
  savedOnWindows: 'session-20250309-080000-notepad',
  unexpanded: 'session-20250311-140000-unexpanded',
  tornButClosed: 'session-20250305-100000-torn',
  paused: 'session-20250303-170000-waiting',
  finished: ['session-20250302-113000-split-date', 'session-20250304-093000-audit', 'scratch-1'],
  withoutMetadata: ['20250307-060606-bare', 'current', 'session-1741600000-epoch', 'session-20250306-day'],
  nested: 'session-1741600000-epoch',
  archived: 'session-20250301-090000-kickoff',
  olderBackup: '.swarm/backups/session-2025-03-04T18-00-00-000Z.json',
};

export const CLAIMANTS = [MESSY.otherKeys, MESSY.savedOnWindows, ...MESSY.duplicates, MESSY.unexpanded];

/** Under `sessions/`, and not sessions. */
export const BYSTANDERS = [
  'README.md',
  'metadata.json',
  'reviews',
  'copy-before-cleanup',
  '.obsidian',
  '.archive',
];

/** A workspace whose sessions were kept by hand for a while. The last duplicate is the most recently used. */
export function makeMessy(box) {
  const add = (folder, metadata) => {
    if (metadata) box.write(`sessions/${folder}/metadata.json`, metadata);
    box.write(`sessions/${folder}/artifacts/notes/todo.md`, `To do in ${folder}\n`);
  };
  for (const id of MESSY.duplicates)
    add(id, { session_id: id, topic: 'cache layer', status: 'active', note: id.slice(17, 23) });
  add(MESSY.otherKeys, {
    sessionId: MESSY.otherKeys,
    goal: 'Compare',
    created: 1741471804,
    Status: 'Active',
  });
  add(
    MESSY.savedOnWindows,
    Buffer.from('\ufeff{\r\n  "status": "ACTIVE",\r\n  "topic": "café"\r\n}', 'utf16le'),
  );
  add(MESSY.unexpanded, '{\n  "created_at": "$(date +"%FT%T")",\n  "status": "active"\n}\n');
  add(MESSY.tornButClosed, '{\n  "status": "closed",\n  "notes": "cut sh');
  add(MESSY.paused, { status: 'paused', purpose: 'Wait for review', paused_at: '2025-03-03 18:00' });
  const [split, audit, scratch] = MESSY.finished;
  add(split, { status: 'complete', date: '2025-03-02', start_time: '11:30:00', end_time: '12:10:00' });
  add(audit, { session_id: audit, status: 'closed', closed_at: '2025-03-04T18:00:00Z' });
  box.write(`sessions/${audit}/metadata.json.bak`, { status: 'active' });
  add(scratch, { session_id: audit, status: 'closed' });
  for (const id of MESSY.withoutMetadata) add(id);
  box.write(
    `sessions/${MESSY.nested}/artifacts/code/sessions/${MESSY.nested}/artifacts/code/lost.js`,
    '// lost\n',
  );

  add(`.archive/${MESSY.archived}`, { status: 'active', topic: 'kickoff' });
  add(`copy-before-cleanup/${MESSY.unexpanded}`, { status: 'active' });
  box.write('sessions/README.md', 'One folder for each piece of work.\n');
  box.write('sessions/metadata.json', { status: 'active' });
  box.write('sessions/reviews/first.md', 'Looks fine.\n');
  box.write('sessions/.obsidian/metadata.json', { status: 'active' });
  box.write('sessions/captains-log/2025-03-04.md', '### 6pm\r\nNo newline after this');
  box.write('.current-session', `${MESSY.archived}\n`);
  box.write(MESSY.olderBackup, {
    sessionId: audit,
    timestamp: '2025-03-04T18:00:00.000Z',
    summary: '# Audit\n',
    metadata: { status: 'active', auditor: 'ci' },
    artifacts: ['notes/todo.md'],
  });
  box.write('.swarm/backups/counters.json', { runs: 4 });

  const earlier = new Date(Date.now() - 60_000);
  for (const name of Object.keys(box.snapshot('sessions'))) {
    if (!name.startsWith(MESSY.duplicates.at(-1)))
      fs.utimesSync(box.path('sessions', name), earlier, earlier);
  }
  return box;
}
