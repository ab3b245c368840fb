import type { JsonObject } from '../../lib/json.js';
import { acpxRecord, acpxStream } from './acpx.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { crow } from './crow.js';
import type { DatabaseFormat, RecordFormat } from './format.js';
import { gemini } from './gemini.js';
import { hermes, hermesDatabase } from './hermes.js';
import { openclaw, openclawDatabase } from './openclaw.js';
import { opencode, opencodeDatabase } from './opencode.js';

/** By the name that a cursor keeps. The first to recognise a record is the file's format. */
export const RECORD_FORMATS: Record<string, RecordFormat> = {
  acpxStream,
  acpxRecord,
  gemini,
  codex,
  opencode,
  crow,
  claude,
  openclaw,
  hermes,
};

export const DATABASE_FORMATS: DatabaseFormat[] = [openclawDatabase, opencodeDatabase, hermesDatabase];

export const SOURCE_NAMES = 'Claude Code, Codex, Gemini CLI, OpenCode, OpenClaw, acpx, crow and hermes';

/** OpenClaw's traces and the guard's own files lie among transcripts, and are not any. */
export function isCompanion(record: JsonObject): boolean {
  return 'traceSchema' in record || 'journal' in record || ('at' in record && 'type' in record);
}
