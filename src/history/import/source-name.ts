import { RECORD_FORMATS } from '../../hosts/histories.js';
import type { ReadState, RecordFormat } from '../../hosts/transcript-format.js';
import type { Workspace } from '../../workspace/workspace.js';
import { readForgotten } from '../forgotten/markers.js';
import { journalsOf } from '../journal/files.js';
import { describeThread } from './turn-batcher.js';

/**
 * The source to record a conversation under. Where clients share a format, a copy of a transcript can be taken for
 * another's. So a conversation keeps the source that it was first recorded or forgotten under, and no turn of it
 * is recorded twice or brought back. The choice is kept in `state`, since it looks into every session.
 */
export function sourceOf(
  workspace: Workspace,
  format: RecordFormat,
  state: ReadState,
  host?: string,
): string {
  if (!format.family) return format.source;
  if (state.source) return state.source;
  const sources = Object.values(RECORD_FORMATS).flatMap(({ family, source }) =>
    family === format.family ? source : [],
  );
  const likeliest = sources.find((source) => source === host) ?? format.source;
  const forgotten = readForgotten(workspace);
  const isKnown = (source: string): boolean => {
    const info = describeThread(source, state);
    return forgotten.forgottenAt(info) !== undefined || journalsOf(workspace, info.conversation).length > 0;
  };
  state.source = sources.find((source) => source !== likeliest && isKnown(source)) ?? likeliest;
  return state.source;
}
