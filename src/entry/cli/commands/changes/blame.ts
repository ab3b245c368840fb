import { shortName } from '../../../../agents/identity.js';
import type { BlamedLine } from '../../../../changes/queries.js';
import { blameJson } from '../../../../changes/results.js';
import { named, printable, quoted } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { localTime } from '../../format.js';
import { paint, table } from '../../output.js';
import { RAW_OPTION } from '../history/shared.js';

export const blameCommand: CommandSpec<{ raw?: boolean }> = {
  name: 'blame',
  args: '<path>',
  summary: 'Show which agent wrote each line of a file, when, and on which prompt',
  examples: ['session-guard blame src/auth/token.ts'],
  options: [RAW_OPTION],
  async run({ guard, args: [path = ''], options: { raw } }) {
    const lines = (await import('../../../../changes/queries.js')).blame(guard, path, { raw });
    return { json: blameJson(lines), text: () => blameText(lines) };
  },
};

/** A prompt is too long to stand beside each line, so the prompts follow, by change. */
function blameText(lines: BlamedLine[]): string {
  const width = String(lines.length).length;
  const rows = lines.map((line) => [
    line.change ? named(line.change) : '-',
    writerOf(line),
    line.at ? localTime(line.at).slice(0, -3) : '',
    `${paint('dim', String(line.line).padStart(width))}  ${printable(line.text)}`,
  ]);
  const prompts = new Map(
    lines.flatMap(({ change, prompt }) => (change && prompt ? [[change, prompt] as const] : [])),
  );
  const asked = [...prompts].map(
    ([change, prompt]) => `${paint('yellow', named(change))}  asked: ${quoted(prompt, 100)}`,
  );
  return [table(rows), ...(asked.length > 0 ? ['', ...asked] : [])].join('\n');
}

function writerOf({ agent, certainty }: BlamedLine): string {
  if (!agent) return certainty ?? '';
  return named(shortName(agent)) + (certainty === 'observed' ? ' (likely)' : '');
}
