import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { LINE_LIMIT } from '../../workspace/files/lines.js';
import { readText } from '../../workspace/files.js';

const OUTPUTS_FOLDER = 'tool-results';
const PREVIEW = /^\s*<persisted-output>[^<]{0,200}?saved to: ([^\r\n]+)/;
/** Leaves room in the journal's line for the message's other fields. */
const MAX_BYTES = LINE_LIMIT - 4096;

/**
 * Claude Code saves a long result in a file, and keeps a preview. This gives the whole, or else the preview.
 * A tool can print any path, so only a plain file in the conversation's own folder is read.
 */
export function wholeOutput(text: string, transcript: string, session: string | undefined): string {
  const stated = PREVIEW.exec(text)?.[1]?.replace('</persisted-output>', '').trim();
  if (!stated) return text;
  // If the file has been cleaned up, is too large or is no plain file, the turn is recorded all the same.
  const file = ignoringErrors(() => outputFile(stated, transcript, session));
  const whole = file && ignoringErrors(() => readText(file, MAX_BYTES));
  return whole && Buffer.byteLength(JSON.stringify(whole)) <= MAX_BYTES ? whole : text;
}

function outputFile(stated: string, transcript: string, session: string | undefined): string | undefined {
  const [name, folder, owner] = stated.split(/[\\/]/).reverse();
  if (!name || folder !== OUTPUTS_FOLDER) return undefined;
  const beside = fs.realpathSync(path.dirname(transcript));
  const stem = path.basename(transcript).split('.')[0];
  let home = beside;
  if (owner && owner !== '..' && (owner === session || owner === stem)) {
    // The folder is found from the transcript, since both may have been copied from another machine.
    const above = beside.lastIndexOf(`${path.sep}${owner}${path.sep}subagents`);
    home = path.join(above < 0 ? beside : beside.slice(0, above), owner);
  } else if (fs.realpathSync(path.dirname(path.dirname(stated))) !== beside) return undefined;
  const file = path.join(home, OUTPUTS_FOLDER, name);
  return fs.realpathSync(file) === file ? file : undefined;
}
