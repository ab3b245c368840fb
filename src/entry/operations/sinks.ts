import { approvalOf } from '../../history/sinks/approval.js';
import { flushSinks as flush } from '../../history/sinks/flush.js';
import * as sinks from '../../history/sinks/operations.js';
import { GuardError } from '../../lib/errors.js';
import { plural, printable } from '../../lib/text.js';
import { describeSink } from '../../workspace/config/sinks.js';
import { CONFIG_FILE } from '../../workspace/layout.js';
import { table } from '../cli/views/layout.js';
import { operation } from '../define.js';
import { argument, text, texts } from '../fields.js';

const name = argument('<name>', text);

export const listSinks = operation(sinks.listSinks, {
  name: 'sink list',
  summary: 'List the sinks in the config, and whether each may run here',
  examples: ['session-guard sink list'],
  print(found) {
    const rows = found.map((sink) => [sink.name, sink.state, escaped(describeSink(sink))]);
    return { json: { sinks: found }, text: table(rows) || `There are no sinks in ${CONFIG_FILE}.` };
  },
});

export const enableSink = operation(sinks.enableSink, {
  name: 'sink enable',
  summary: 'Let a sink run on this machine, as the config defines it now',
  examples: ['session-guard sink enable memory'],
  parameters: { name },
  print(sink, { input: { name } }) {
    return { json: { sink }, text: `Enabled ${name} on this machine. It ${escaped(describeSink(sink))}` };
  },
});

export const disableSink = operation(sinks.disableSink, {
  name: 'sink disable',
  summary: 'Stop a sink from running on this machine',
  examples: ['session-guard sink disable memory'],
  config: 'unchecked',
  parameters: { name },
  print: (_, { input: { name } }) => ({
    json: { sink: { name, state: 'disabled' } },
    text: `Disabled ${escaped(name)} on this machine.`,
  }),
});

export const flushSinks = operation(flush, {
  name: 'sink flush',
  summary: 'Send the enabled sinks the messages that they have not had yet',
  examples: ['session-guard sink flush', 'session-guard sink flush memory --json'],
  parameters: { names: argument('[name...]', texts) },
  async run({ guard, input: { names } }) {
    const disabled = names?.find((name) => approvalOf(guard, sinks.findSink(guard, name)) === 'disabled');
    if (disabled) throw new GuardError('not-allowed', `No person has enabled ${disabled} on this machine.`);
    const reports = await flush(guard, names);
    const rows = reports.map(({ name, sent, error }) => [
      name,
      `sent ${plural(sent, 'message')}${error ? ', then failed' : ''}`,
    ]);
    return {
      json: { sinks: reports },
      text: table(rows) || 'No sink is enabled on this machine.',
      exitCode: reports.some(({ error }) => error) ? 1 : 0,
    };
  },
});

/** Escapes line breaks, which could hide the rest of a command that the person is approving. */
function escaped(line: string): string {
  return printable(line).replaceAll('\n', '\\n');
}
