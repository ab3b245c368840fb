import type { z as Zod, ZodRawShape } from 'zod';
import type { Guard } from '../../agents/guard.js';
import { recordedPath } from '../../changes/given-paths.js';
import type { BlamedLine } from '../../changes/queries.js';
import { ROLES } from '../../history/journal/types.js';
import { exportMessages, latestId } from '../../history/queries.js';
import { GuardError } from '../../lib/errors.js';
import type { JsonObject } from '../../lib/json.js';
import { named } from '../../lib/text.js';
import { trackedUnder } from '../../workspace/git/provenance.js';
import type { CommandSpec } from '../cli/command.js';
import { blameCommand } from '../cli/commands/changes/blame.js';
import { changesCommand } from '../cli/commands/changes/changes.js';
import { statusCommand } from '../cli/commands/insight/status.js';
import { recallCommand } from '../cli/commands/recall/recall.js';
import { page } from './results.js';
import { z } from './sdk.js';

export interface Tool<Input extends ZodRawShape = ZodRawShape> {
  description: string;
  /** The server drops any other argument, so none can ask for raw text or reach an option that writes. */
  input: Input;
  run(guard: Guard, input: Zod.infer<Zod.ZodObject<Input>>): Promise<JsonObject>;
}

const tool = <Input extends ZodRawShape>(definition: Tool<Input>): Tool<Input> => definition;

/** What a command prints under `--json`. */
async function jsonOf(
  command: CommandSpec,
  guard: Guard,
  args: string[] = [],
  options = {},
): Promise<JsonObject> {
  const call = { guard, args, options: { ...options, json: true } as never, interactive: false };
  return { ...(await command.run(call)).json };
}

/** A client's rules on reading files do not cover this server, so it must be no way to read `.env` or `.git/`. */
async function blamedLines(guard: Guard, path: string): Promise<BlamedLine[]> {
  const lines = (await jsonOf(blameCommand, guard, [path])).lines as BlamedLine[];
  if (lines.length === 0 || lines.some(({ change }) => change)) return lines;
  const name = recordedPath(guard, path);
  if (trackedUnder(guard.workspace.checkout, name)?.includes(name)) return lines;
  throw new GuardError('not-found', `${named(path)} has no recorded line, and git does not track it.`);
}

const text = (description: string) => z.string().describe(description);
const since = text('A date such as 2026-03-01, or a duration ago such as 7d').optional();
const session = text("A session's id, or a unique part of it").optional();
const offset = z.number().int().min(0).describe('The `next` of an earlier result, to read on').optional();

export const TOOLS: Record<string, Tool> = {
  recall: tool({
    description:
      "Answers a question in plain words from this workspace's past conversations, summaries and notes, best first. Use it to learn what was decided, tried or seen before. Identifiers, paths and error text work too.",
    input: {
      question: text('What to find out'),
      since,
      session,
      agent: text("A client's name, or a unique part of one agent's id").optional(),
      role: z.enum(ROLES).optional(),
      limit: z.number().int().min(1).max(50).describe('By default 10').optional(),
    },
    run: (guard, { question, ...options }) => jsonOf(recallCommand, guard, [question], options),
  }),
  conversation: tool({
    description: 'Reads a recorded conversation from its start, such as one that recall named.',
    input: { conversation: text('Its id, or a unique part of it. By default the latest').optional(), offset },
    async run(guard, { conversation = latestId(guard), offset }) {
      return page(
        'messages',
        conversation === undefined ? [] : exportMessages(guard, { conversation }),
        offset,
      );
    },
  }),
  status: tool({
    description: 'Shows the active session, its agents and their claims.',
    input: {},
    run: (guard) => jsonOf(statusCommand, guard),
  }),
  changes: tool({
    description:
      "Lists what each tool call did to the workspace's files, oldest first, with its agent and prompt.",
    input: {
      paths: z.array(z.string()).describe('Only these files or folders').optional(),
      agent: text("A unique part of an agent's id").optional(),
      session,
      since,
      diff: z.boolean().describe('Also give the lines that changed').optional(),
      offset,
    },
    run: async (guard, { paths, offset, ...options }) =>
      page('changes', (await jsonOf(changesCommand, guard, paths, options)).changes as unknown[], offset),
  }),
  blame: tool({
    description: 'Tells which agent wrote each line of a file, in which change, and on which prompt.',
    input: { path: text('A file in the workspace'), offset },
    run: async (guard, { path, offset }) => page('lines', await blamedLines(guard, path), offset),
  }),
};
