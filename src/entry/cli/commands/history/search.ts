import { shortName } from '../../../../agents/identity.js';
import type { HistoryScope, SearchHit } from '../../../../history/queries.js';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { localTime } from '../../format.js';
import { paint } from '../../output.js';
import { printAll, printJsonList, RAW_OPTION, SESSION_OPTION } from './shared.js';

export const searchCommand: CommandSpec<HistoryScope & { limit?: string }> = {
  name: 'search',
  args: '<text...>',
  summary: 'Find what was said, in every session and in either letter case',
  examples: [
    'session-guard history search rate limit',
    'session-guard history search --limit 5 --json -- --force',
  ],
  options: [
    { flags: '--limit <count>', description: 'stop after this many hits' },
    SESSION_OPTION,
    RAW_OPTION,
  ],
  async run({ guard, args, options: { session, raw, limit, json } }) {
    if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) {
      throw new GuardError('usage', `--limit is "${oneLine(limit)}", but must be a whole number above 0.`);
    }
    const { search } = await import('../../../../history/queries.js');
    const found = search(guard, args.join(' '), { session, raw });
    let count = 0;
    function* hits(): Generator<SearchHit> {
      for (const hit of found) {
        yield hit;
        if (++count === Number(limit)) return;
      }
    }
    if (json) return printJsonList('hits', hits());
    await printAll(lines(hits()));
    return { text: count === 0 ? 'No message holds that text.' : undefined };
  },
};

function* lines(hits: Iterable<SearchHit>): Generator<string> {
  for (const { at, session, agent, conversation, role, excerpt } of hits) {
    const place = [session ?? 'unfiled', agent, shortName(conversation)].map((cell) => oneLine(cell, 200));
    yield `${paint('cyan', [localTime(at), ...place].join('  '))}\n  ${oneLine(role)}: ${excerpt}\n`;
  }
}
