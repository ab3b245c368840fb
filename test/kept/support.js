import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { project } from '../protect/team.js';

export const ENV = 'DATABASE_URL=postgres://app:orchid-tundra-41@localhost/app\r\nPORT=3000\n';
export const MEGABYTE = 1024 * 1024;

/** A repository with a person's `.env` and database, both ignored, and one agent in mid-turn. */
export async function withPrivateFiles(config) {
  const { box, join } = project(config);
  box.write('.gitignore', '.env\n*.sqlite\ndata/\ntmp/\ndist/\n*.log\n');
  box.write('.env.example', 'DATABASE_URL=\nPORT=3000\n');
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Ignore local files');
  fs.chmodSync(box.write('.env', ENV), 0o640);
  box.write('dev.sqlite', Buffer.concat([Buffer.from('SQLite format 3\0'), randomBytes(4096)]));
  return { box, join, agent: await join('main') };
}

/** Runs the `undo` command that a notice prints. */
export function runOffered(box, notice, options) {
  return box.cli(/session-guard (undo .*)$/m.exec(notice)[1].split(' '), options);
}

/** Runs a command whose text the guard cannot read, and returns the answer after it. */
export async function script(box, agent, command) {
  box.write('../job.sh', command);
  await agent.before('Bash', { command: 'make job' });
  await box.run('sh', ['../job.sh']);
  return agent.after('Bash', { command: 'make job' });
}

export const keptRoot = (box) => path.join(box.home, '.local/state/session-guard/kept');

/** The files under the user's kept copies that hold the text. */
export function keptHolding(box, text) {
  const files = box.exists(keptRoot(box)) ? box.snapshot(keptRoot(box)) : {};
  return Object.keys(files).filter((name) => files[name].includes(text));
}
