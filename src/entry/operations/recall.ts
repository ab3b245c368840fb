import * as z from 'zod/mini';
import { shortName } from '../../agents/identity.js';
import { ROLES } from '../../history/journal/types.js';
import { named, oneLine } from '../../lib/text.js';
import { RESULTS_HEADING } from '../../recall/heading.js';
import { recall as answer } from '../../recall/recall.js';
import type { RecallHit } from '../../recall/types.js';
import type { Paint } from '../cli/terminal.js';
import { localTime } from '../cli/views/layout.js';
import { operation } from '../define.js';
import { argument, count, option, session, since, text } from '../fields.js';

const ROLE_NAMES = ROLES.join(', ');

export const recall = operation(answer, {
  name: 'recall',
  summary: 'Answer a question from past conversations, summaries and notes',
  examples: [
    'session-guard recall what did we decide about retries',
    'session-guard recall ECONNRESET --role tool --since 7d --json',
  ],
  parameters: { question: argument('<words...>', text, { description: 'what to find out' }) },
  options: {
    since,
    session,
    agent: option('--agent <name>', "only one client's or one agent's conversations"),
    role: option(
      '--role <role>',
      `only messages of one role: ${ROLE_NAMES}`,
      z.enum(ROLES, `must be one of ${ROLE_NAMES}`),
      ROLES,
    ),
    limit: option('--limit <count>', 'give this many hits (default: 10)', count),
  },
  print: (result, { terminal }) => ({ json: result, text: () => hitsText(result.hits, terminal.paint) }),
  tool: {
    name: 'recall',
    description:
      "Answers a question in plain words from this workspace's past conversations, summaries and notes, best first. Use it to learn what was decided, tried or seen before. Identifiers, paths and error text work too.",
    exposes: ['question', 'since', 'session', 'agent', 'role', 'limit'],
    paged: 'hits',
    run: (guard, { question, ...options }) => answer(guard, question, options),
  },
});

function hitsText(hits: RecallHit[], paint: Paint): string {
  if (hits.length === 0) return 'Nothing in the history matches those words.';
  const blocks = hits.map(({ kind, session, conversation, at, role, path, excerpt }) => {
    const place =
      conversation === null
        ? [kind, path ?? '']
        : [role ?? kind, shortName(conversation), session ?? 'unfiled'];
    const heading = [localTime(at), ...place.map((cell) => named(oneLine(cell, 400)))].join('  ');
    return `${paint('cyan', heading)}\n> ${excerpt}`;
  });
  if (hits.some(({ conversation }) => conversation))
    blocks.push('Read a conversation with: session-guard history show <id>');
  return [RESULTS_HEADING, ...blocks].join('\n\n');
}
