import { disableSinkJson, enableSinkJson, sinksJson } from '../../../../history/results.js';
import { GuardError } from '../../../../lib/errors.js';
import { plural, printable } from '../../../../lib/text.js';
import { describeSink } from '../../../../workspace/config/sinks.js';
import { CONFIG_FILE } from '../../../../workspace/layout.js';
import type { CommandGroup, CommandSpec } from '../../command.js';
import { table } from '../../output.js';

const sinks = (): Promise<typeof import('../../../../history/sinks/operations.js')> =>
  import('../../../../history/sinks/operations.js');
/** Escapes line breaks, which could hide the rest of a command that the person is approving. */
const shown = (text: string): string => printable(text).replaceAll('\n', '\\n');

const list: CommandSpec<object> = {
  name: 'list',
  summary: 'List the sinks in the config, and whether each may run here',
  examples: ['session-guard sink list'],
  async run({ guard }) {
    const found = (await sinks()).listSinks(guard);
    const rows = found.map((sink) => [sink.name, sink.state, shown(describeSink(sink))]);
    return { json: sinksJson(found), text: table(rows) || `There are no sinks in ${CONFIG_FILE}.` };
  },
};

const enable: CommandSpec<object> = {
  name: 'enable',
  args: '<name>',
  summary: 'Let a sink run on this machine, as the config defines it now',
  examples: ['session-guard sink enable memory'],
  async run({ guard, args: [name = ''] }) {
    const sink = (await sinks()).enableSink(guard, name);
    return {
      json: enableSinkJson(sink),
      text: `Enabled ${name} on this machine. It ${shown(describeSink(sink))}`,
    };
  },
};

const disable: CommandSpec<object> = {
  name: 'disable',
  args: '<name>',
  summary: 'Stop a sink from running on this machine',
  examples: ['session-guard sink disable memory'],
  toleratesBadConfig: true,
  async run({ guard, args: [name = ''] }) {
    (await sinks()).disableSink(guard, name);
    return { json: disableSinkJson(name), text: `Disabled ${shown(name)} on this machine.` };
  },
};

const flush: CommandSpec<object> = {
  name: 'flush',
  args: '[name...]',
  summary: 'Send the enabled sinks what they lack',
  examples: ['session-guard sink flush', 'session-guard sink flush memory --json'],
  async run({ guard, args }) {
    const { findSink } = await sinks();
    const { flushSinks } = await import('../../../../history/sinks/flush.js');
    const { approvalOf } = await import('../../../../history/sinks/approval.js');
    const off = args.find((name) => approvalOf(guard, findSink(guard, name)) === 'disabled');
    if (off) throw new GuardError('not-allowed', `No person has enabled ${off} on this machine.`);
    const reports = await flushSinks(guard, args.length > 0 ? args : undefined);
    const rows = reports.map(({ name, sent, error }) => [
      name,
      `sent ${plural(sent, 'message')}${error ? ', then failed' : ''}`,
    ]);
    return {
      json: sinksJson(reports),
      text: table(rows) || 'No sink is enabled on this machine.',
      exitCode: reports.some(({ error }) => error) ? 1 : 0,
    };
  },
};

export const sinkCommand: CommandGroup = {
  name: 'sink',
  summary: 'Send conversations on to a command or to Qdrant',
  examples: ['session-guard sink list', 'session-guard sink enable memory', 'session-guard sink flush'],
  subcommands: [list, enable, disable, flush],
};
