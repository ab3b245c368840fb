import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, userStatePath } from '../../lib/environment.js';
import { GuardError } from '../../lib/errors.js';
import { prettyJson } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import type { SinkConfig } from '../../workspace/config/sinks.js';
import { makeFolder, readNote, replaceFile } from '../../workspace/files.js';
import type { HistoryStore } from '../journal/types.js';

const APPROVAL_FORMAT = 1;

/** What sending to a sink needs. A `Guard` satisfies it. */
export interface SinkContext extends HistoryStore {
  env: Environment;
}

/** `changed`: a sink of this name was enabled, but the config now defines it otherwise. */
export type Approval = 'enabled' | 'disabled' | 'changed';

export function approvalOf(context: SinkContext, sink: SinkConfig): Approval {
  if (!userStatePath(context.env)) return 'disabled';
  const file = approvalFile(context, sink.name);
  const note = readNote(file);
  if (!note) return 'disabled';
  refuseNewerFormat(file, note.format, APPROVAL_FORMAT);
  return note.definition === definitionHash(sink) ? 'enabled' : 'changed';
}

export function approve(context: SinkContext, sink: SinkConfig): void {
  makeFolder(sinkFolder(context), 0o700);
  const note = {
    format: APPROVAL_FORMAT,
    workspace: context.workspace.root,
    definition: definitionHash(sink),
  };
  replaceFile(approvalFile(context, sink.name), prettyJson(note), 0o600);
}

/** Returns false if there was no approval. The cursor stays, so enabling it again sends nothing twice. */
export function revoke(context: SinkContext, name: string): boolean {
  const file = approvalFile(context, name);
  const existed = readNote(file) !== undefined;
  fs.rmSync(file, { force: true });
  return existed;
}

/** Cursors are kept per definition: a changed sink is a new destination, which has been sent nothing. */
export function cursorFolder(context: SinkContext, sink: SinkConfig): string {
  return path.join(sinkFolder(context), definitionHash(sink));
}

function approvalFile(context: SinkContext, name: string): string {
  return path.join(sinkFolder(context), `${encodeURIComponent(name)}.approval.json`);
}

/** Outside the workspace, because a cloned repository can bring any file with it, `state/` included. */
function sinkFolder({ env, workspace }: SinkContext): string {
  const folder = userStatePath(env, 'sinks', hash('sha256', workspace.root));
  if (!folder) throw new GuardError('usage', 'Neither XDG_STATE_HOME nor HOME is set to an absolute path.');
  return folder;
}

function definitionHash(sink: SinkConfig): string {
  return hash('sha256', JSON.stringify(sink, Object.keys(sink).sort()));
}
