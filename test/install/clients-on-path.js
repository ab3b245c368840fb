import fs from 'node:fs';
import path from 'node:path';
import { scratch } from '../support/scratch.js';

/** A program in the scratch PATH that adds a line to `ran` beside the workspace whenever it is run. */
export function installProgram(box, file, script = '') {
  const written = box.write(file, `#!/bin/sh\necho "$0" >>'${box.base}/ran'\n${script}\n`);
  fs.chmodSync(written, 0o755);
  return written;
}

/** A client as `npm install -g` leaves it. */
export function installPackage(box, command, name, version) {
  const folder = `${box.base}/lib/node_modules/${name}`;
  box.write(`${folder}/package.json`, { name, version });
  link(box, installProgram(box, `${folder}/bin/${command}.js`), command);
}

export function link(box, file, command) {
  const onPath = path.join(box.base, 'bin', command);
  fs.rmSync(onPath, { force: true });
  fs.symlinkSync(file, onPath);
}

export function runsOf(box) {
  return box.exists('../ran') ? box.read('../ran').trim().split('\n').length : 0;
}

/** A workspace with Codex and Gemini CLI on the PATH, and neither wired. */
export function withClients() {
  const box = scratch();
  installPackage(box, 'codex', '@openai/codex', '0.169.1');
  installProgram(box, '../bin/gemini');
  return box;
}
