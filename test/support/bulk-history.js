import fs from 'node:fs';
import path from 'node:path';

const HOUR = 3_600_000;
const TYPES = [
  'wrote',
  'wrote',
  'wrote',
  'wrote',
  'wrote',
  'wrote',
  'wrote',
  'wrote',
  'redirected',
  'refused',
];

/** Writes finished sessions straight to disk, with the topics `task 0`, `task 1` and so on. */
export function writeBulkHistory(root, sessions, eventsEach) {
  for (let index = 0; index < sessions; index++) {
    const began = Date.UTC(2025, 0, 1) + index * 8 * HOUR;
    const moment = (fraction) => new Date(began + fraction * 3 * HOUR).toISOString();
    const stamp = moment(0).slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
    const folder = path.join(root, 'sessions', `session-${stamp}-task-${index}`);
    const events = Array.from({ length: eventsEach }, (_, step) => ({
      at: moment(step / eventsEach),
      type: TYPES[step % TYPES.length],
      agent: `agent-${step % 7}`,
      path: `src/part-${index}/file-${step}.ts`,
    }));
    const metadata = {
      topic: `task ${index}`,
      status: 'completed',
      end_reason: 'closeout',
      created_at: moment(0),
      completed_at: moment(1),
    };
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'metadata.json'), JSON.stringify(metadata));
    fs.writeFileSync(
      path.join(folder, 'events.jsonl'),
      events.map((event) => `${JSON.stringify(event)}\n`).join(''),
    );
  }
}
