import { acpxRecord, acpxStream } from '../../hosts/acpx/transcript.js';
import { claude } from '../../hosts/claude/transcript.js';
import { codex } from '../../hosts/codex/transcript.js';
import { crow } from '../../hosts/crow/transcript.js';
import { gemini } from '../../hosts/gemini/transcript.js';
import { hermes, hermesDatabase } from '../../hosts/hermes/transcript.js';
import { openclaw, openclawDatabase } from '../../hosts/openclaw/transcript.js';
import { opencode, opencodeDatabase } from '../../hosts/opencode/transcript.js';
import type { DatabaseFormat, RecordFormat } from '../../hosts/transcript-format.js';
import type { JsonObject } from '../../lib/json.js';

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
