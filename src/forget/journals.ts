import fs from 'node:fs';
import { streamOf } from '../history/forgotten/records.js';
import { escapeJson, literalSpans, type Span, spansByFragment } from '../history/forgotten/rules.js';
import { decodeLine } from '../history/journal/format.js';
import { readBlocks } from '../workspace/files/lines.js';
import { openToRead } from '../workspace/files.js';
import { streamMatcher } from './bytes.js';

/** A record's text, and where in the file the JSON string that spells it begins. */
interface Fragment {
  text: string;
  offset: number;
}

/**
 * Where a journal holds the text: one list of byte spans for each message. Only messages' texts and damaged
 * lines are searched, so that blanking can never spoil an id, a time or the JSON around them.
 */
export function spansInJournal(file: string, spellings: string[], needles: Buffer[]): Span[][] {
  const found: Span[][] = [];
  const search = (fragments: Fragment[]): void => {
    const spans = spansByFragment(
      fragments.map(({ text }) => text),
      (text) => literalSpans(text, spellings),
    );
    found.push(
      fragments.flatMap((fragment, index) => spans[index]?.map((span) => inFile(fragment, span)) ?? []),
    );
  };
  const streams = new Map<string, Fragment[]>();
  for (const { bytes, start } of linesOf(file)) {
    const { records, damaged } = decodeLine(bytes.toString().replace(/^\ufeff/, ''));
    let searchBytes = damaged;
    for (const record of records) {
      if ('end' in record) {
        search(streams.get(record.end) ?? []);
        streams.delete(record.end);
      }
      if (!('text' in record)) continue;
      const at = bytes.indexOf(`"text":${JSON.stringify(record.text)}`);
      const fragment = { text: record.text, offset: start + at + '"text":"'.length };
      const stream = streamOf(record);
      // The line was rewritten by another program, which spells JSON differently.
      if (at < 0) searchBytes = true;
      else if (stream === undefined) search([fragment]);
      else if (!streams.get(stream)?.push(fragment)) streams.set(stream, [fragment]);
    }
    if (searchBytes)
      found.push(streamMatcher(needles)(bytes).map(([from, to]) => [start + from, start + to]));
  }
  for (const unfinished of streams.values()) search(unfinished);
  return found.filter((spans) => spans.length > 0);
}

function inFile({ text, offset }: Fragment, [start, end]: Span): Span {
  const from = offset + Buffer.byteLength(escapeJson(text.slice(0, start)));
  return [from, from + Buffer.byteLength(escapeJson(text.slice(start, end)))];
}

function* linesOf(file: string): Generator<{ bytes: Buffer; start: number }> {
  const descriptor = openToRead(file);
  try {
    for (const { bytes, start } of readBlocks(descriptor)) {
      for (let at = 0; at < bytes.length; ) {
        const next = bytes.indexOf('\n', at) + 1 || bytes.length;
        yield { bytes: bytes.subarray(at, next), start: start + at };
        at = next;
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
